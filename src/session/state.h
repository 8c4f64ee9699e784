#pragma once

#include <string>

#include "engine/engine.h"
#include "session/session.h"
#include "session/warehouse.h"

namespace varve {

/// What lasts from one statement of a session to the next.
struct Session::State {
  State(Warehouse::State& shared, SessionOptions initial)
      : warehouse(shared),
        options(std::move(initial)),
        initial_time_zone(options.time_zone),
        connection(shared.engine()) {}

  Warehouse::State& warehouse;
  SessionOptions options;
  /// What SET TIME ZONE LOCAL returns to.
  std::string initial_time_zone;
  engine::Connection connection;
};

}  // namespace varve
