#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "analyzer/type.h"
#include "engine/batch.h"

struct ArrowArray;
struct ArrowArrayStream;

namespace varve::engine {

/// Makes `out` a stream of the arrays that `next` takes from an ArrowBuilder, until it returns false or throws. Types
/// that Arrow lacks are given as their text.
void ExportStream(const std::vector<analyzer::NamedType>& columns, std::function<bool(ArrowArray&)> next,
                  ArrowArrayStream& out);

/// Gathers the batches of one result into Arrow record batches. Once it has seen a batch, the query's own threads make
/// record batches where they can, and those batches are good for nothing else.
class ArrowBuilder {
 public:
  ArrowBuilder();
  ~ArrowBuilder();

  /// Takes the batch's rows from `first` on, or returns false if they belong in the next record batch.
  bool Add(const Batch& batch, size_t first);

  bool is_empty() const;

  /// Ends a record batch that is not empty, and begins the next.
  void Finish(ArrowArray& out);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace varve::engine
