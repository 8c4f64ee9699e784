#include "catalog/sqlite.h"

#include <gmock/gmock.h>

#include "support/fails_with.h"
#include "support/scratch_folder.h"

namespace varve::catalog {
namespace {

TEST(Sqlite, CommitsNoPartOfATransactionThatItGaveUp) {
  const ScratchFolder folder;
  Sqlite database(folder.path() + "/test.db");
  database.Execute("CREATE TABLE t (n INTEGER)");
  const auto transact = [&] {
    database.Transact([&] {
      database.Execute("INSERT INTO t VALUES (1)");
      database.Execute("ROLLBACK");  // As SQLite does by itself after some I/O errors.
      database.Execute("INSERT INTO t VALUES (2)");
    });
  };
  EXPECT_THAT(transact, FailsWith(ErrorKind::kIcebergCatalogError, "test.db"));
  EXPECT_THAT(database.Query("SELECT n FROM t"), testing::IsEmpty());
  database.Transact([&] { database.Execute("INSERT INTO t VALUES (3)"); });
  EXPECT_THAT(database.Query("SELECT n FROM t"), testing::SizeIs(1));
}

}  // namespace
}  // namespace varve::catalog
