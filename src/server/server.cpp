#include "server/server.h"

#include <fmt/chrono.h>

#include <algorithm>

#include "base/error.h"

namespace varve::server {
namespace {

using Clock = std::chrono::steady_clock;

/// Whether the request has this method and path, in which "*" stands for any one segment.
bool Is(const HttpRequest& request, std::string_view method, std::initializer_list<std::string_view> path) {
  return request.method == method &&
         std::ranges::equal(path, request.path, [](std::string_view wanted, const std::string& segment) {
           return wanted == "*" || wanted == segment;
         });
}

/// Clients choose features by the version, so this is that of the Trino whose answers Varve gives.
HttpResponse Info(Clock::duration uptime) {
  return {.body = fmt::format(R"({{"nodeVersion":{{"version":"434"}},"environment":"varve","coordinator":true,)"
                              R"("starting":false,"uptime":"{:.2f}s"}})",
                              std::chrono::duration<double>(uptime).count())};
}

/// What the client wrote is encoded, so that it cannot forge a line or reach a terminal raw.
std::string LogLine(const HttpRequest& request, const std::string& user, int status, double seconds) {
  std::string path;
  for (const std::string& segment : request.path) {
    path += "/" + FormEncode(segment);
  }
  return fmt::format("{:%FT%TZ} {} {} {} {} {} {:.1f}ms",
                     std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now()),
                     request.remote.address, FormEncode(user), request.method, path.empty() ? "/" : path, status,
                     seconds * 1000);
}

}  // namespace

Server::Server(Warehouse& warehouse, ServerOptions options)
    : options_(std::move(options)),
      gate_(options_.http),
      statements_(warehouse, options_.queries, metrics_),
      listener_(options_.http, [this](const HttpRequest& request) { return Handle(request); }) {}

Server::~Server() { statements_.Close(); }

HttpResponse Server::Handle(const HttpRequest& request) {
  const Clock::time_point arrived = Clock::now();
  std::string user = "-";
  HttpResponse response;
  try {
    const std::expected<Caller, HttpResponse> caller = gate_.Admit(request);
    user = caller ? caller->user : user;
    response = caller ? Route(request, *caller) : caller.error();
  } catch (const std::exception&) {
    const Error error = CurrentError();
    response = HttpResponse::Text(InfoOf(error.kind()).fault == Fault::kUser ? 400 : 500, error.what());
  }
  const double seconds = std::chrono::duration<double>(Clock::now() - arrived).count();
  metrics_.CountRequest(response.status, seconds);
  if (options_.log) {
    options_.log(LogLine(request, user, response.status, seconds));
  }
  return response;
}

HttpResponse Server::Route(const HttpRequest& request, const Caller& caller) {
  if (Is(request, "POST", {"v1", "statement"})) {
    return statements_.Submit(request, caller);
  }
  if (Is(request, "GET", {"v1", "statement", "*", "*"})) {
    return statements_.Fetch(request, caller, request.path[2], request.path[3]);
  }
  if (Is(request, "DELETE", {"v1", "statement", "*", "*"}) || Is(request, "DELETE", {"v1", "query", "*"})) {
    return statements_.Cancel(caller, request.path[2]);
  }
  if (Is(request, "GET", {"v1", "info"})) {
    return Info(Clock::now() - started_);
  }
  if (Is(request, "GET", {"metrics"})) {
    return {.body = metrics_.Render(statements_.running()), .content_type = "text/plain; version=0.0.4"};
  }
  return HttpResponse::Text(404, "Not found");
}

}  // namespace varve::server
