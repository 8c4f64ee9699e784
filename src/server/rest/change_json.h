#pragma once

#include "iceberg/table_change.h"
#include "server/rest/call.h"

namespace varve::server::rest {

/// The requirements and updates of a CommitTableRequest.
iceberg::TableChange ChangeOf(const Json& request);

}  // namespace varve::server::rest
