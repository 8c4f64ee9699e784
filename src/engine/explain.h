#pragma once

#include <string>

#include "analyzer/plan.h"
#include "engine/engine.h"

namespace varve::engine {

/// How many rows the optimizer expects.
uint64_t EstimateRowCount(Connection& connection, const analyzer::Relation& relation);

/// The operators that would run, as an indented tree.
std::string ExplainPlan(Connection::State& connection, const analyzer::Relation& relation);

/// Runs the relation, drops its rows, and gives the tree with each operator's rows and time.
std::string ExplainAnalyze(Connection::State& connection, const analyzer::Relation& relation);

}  // namespace varve::engine
