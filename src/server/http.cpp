#include "server/http.h"

// Prepared statements travel in headers, and many clients may connect in the same instant.
#define CPPHTTPLIB_HEADER_MAX_LENGTH (1 << 20)
#define CPPHTTPLIB_MAX_LINE_LENGTH CPPHTTPLIB_HEADER_MAX_LENGTH
#define CPPHTTPLIB_LISTEN_BACKLOG 1024
#define CPPHTTPLIB_OPENSSL_SUPPORT

// The library percent-decodes header values, after which a comma or plus in a prepared statement cannot be told from a
// separator or a space. Its header parser finds this function first.
namespace httplib::detail {
inline std::string decode_path_component(const std::string& value) { return value; }
}  // namespace httplib::detail

#include <httplib.h>

#include <cctype>
#include <ranges>
#include <thread>

#include "base/error.h"
#include "base/text.h"
#include "http/url.h"

namespace varve::server {
namespace {

// A kept-alive connection holds a thread, so the pool bounds the number of connected clients.
constexpr size_t kIdleThreads = 4;
constexpr size_t kMaxConnections = 1024;
constexpr size_t kUnscreenedBytes = 64 << 10;
constexpr std::chrono::seconds kKeepAlive{30};
constexpr std::chrono::seconds kSlowPeerTimeout{60};

std::vector<std::string> SegmentsOf(std::string_view target) {
  std::vector<std::string> segments;
  for (const auto segment : std::views::split(target.substr(0, target.find('?')), '/')) {
    if (!segment.empty()) {
      // Iceberg's Java client spells a space as '+' even here.
      segments.push_back(http::FormDecode(std::string_view(segment)));
    }
  }
  return segments;
}

HttpRequest Convert(const httplib::Request& request, std::string_view body, bool tls) {
  HttpRequest result{.method = request.method,
                     .path = SegmentsOf(request.target),
                     .parameters = {request.params.begin(), request.params.end()},
                     .body = body,
                     .remote = {request.remote_addr, request.remote_port},
                     .local = {request.local_addr, request.local_port},
                     .tls = tls};
  for (const auto& [name, value] : request.headers) {
    result.headers.emplace(Lower(name), value);
  }
  if (request.get_header_value("Content-Type").starts_with("application/x-www-form-urlencoded")) {
    httplib::Params form;
    httplib::detail::parse_query_text(body.data(), body.size(), form);
    result.parameters.insert(form.begin(), form.end());
  }
  return result;
}

/// A request that gives no length has no body, but the library would take the connection's next request for one.
httplib::Server::HandlerResponse StateEmptyBody(const httplib::Request& request, httplib::Response& /*response*/) {
  if (!request.has_header("Content-Length") && !request.has_header("Transfer-Encoding")) {
    const_cast<httplib::Request&>(request).set_header("Content-Length", "0");
  }
  return httplib::Server::HandlerResponse::Unhandled;
}

void Send(HttpResponse from, httplib::Response& to) {
  to.status = from.status;
  for (const auto& [name, value] : from.headers) {
    to.set_header(name, value);
  }
  if (!from.body.empty()) {
    to.set_content(std::move(from.body), from.content_type);
  }
}

std::unique_ptr<httplib::Server> MakeServer(const HttpOptions& options) {
  if (options.tls_certificate.empty()) {
    return std::make_unique<httplib::Server>();
  }
  auto server = std::make_unique<httplib::SSLServer>(options.tls_certificate.c_str(), options.tls_key.c_str());
  if (!server->is_valid()) {
    Fail(ErrorKind::kInvalidArguments, "Cannot use '{}' and '{}' as a PEM certificate and its key",
         options.tls_certificate, options.tls_key);
  }
  return server;
}

std::optional<std::string> Find(const std::multimap<std::string, std::string>& values, const std::string& name) {
  const auto found = values.lower_bound(name);
  return found != values.end() && found->first == name ? std::optional(found->second) : std::nullopt;
}

}  // namespace

bool HttpRequest::Is(std::string_view wanted_method, std::initializer_list<std::string_view> wanted_path) const {
  return method == wanted_method &&
         std::ranges::equal(wanted_path, path, [](std::string_view wanted, const std::string& segment) {
           return wanted == "*" || wanted == segment;
         });
}

std::optional<std::string> HttpRequest::Header(std::string_view name) const { return Find(headers, Lower(name)); }

std::optional<std::string> HttpRequest::Parameter(const std::string& name) const { return Find(parameters, name); }

std::string HttpRequest::Origin() const {
  return fmt::format("{}://{}", tls ? "https" : "http", Header("Host").value_or(""));
}

HttpResponse HttpResponse::Text(int status, std::string_view text) {
  return {.status = status, .body = fmt::format("{}\n", text), .content_type = "text/plain; charset=utf-8"};
}

struct HttpListener::State {
  std::unique_ptr<httplib::Server> server;
  int port = 0;
  std::jthread acceptor;
};

HttpListener::HttpListener(const HttpOptions& options, Handler handler, Screen screen)
    : state_(std::make_unique<State>()) {
  state_->server = MakeServer(options);
  httplib::Server& server = *state_->server;
  server.new_task_queue = [] { return new httplib::ThreadPool(kIdleThreads, kMaxConnections); };
  // The library's default, SO_REUSEPORT, would let a second server take some of this one's clients.
  server.set_socket_options([](socket_t socket) { httplib::set_socket_opt(socket, SOL_SOCKET, SO_REUSEADDR, 1); });
  server.set_tcp_nodelay(true)
      .set_keep_alive_max_count(SIZE_MAX)
      .set_keep_alive_timeout(kKeepAlive)
      .set_read_timeout(kSlowPeerTimeout)
      .set_write_timeout(kSlowPeerTimeout)
      .set_payload_max_length(options.max_body_bytes)
      .set_pre_routing_handler(StateEmptyBody)
      .set_default_headers({{"X-Content-Type-Options", "nosniff"}, {"Cache-Control", "no-store"}});

  const bool tls = !options.tls_certificate.empty();
  const auto without_body = [handler, tls](const httplib::Request& request, httplib::Response& response) {
    Send(handler(Convert(request, "", tls)), response);
  };
  // The body is read here because the library refuses a long one that is labelled as a form, as curl labels SQL.
  const auto with_body = [handler = std::move(handler), screen = std::move(screen), tls,
                          limit = options.max_body_bytes](const httplib::Request& request, httplib::Response& response,
                                                          const httplib::ContentReader& read) {
    std::string body;
    size_t length = 0;
    bool wanted = true;
    const bool whole = !request.is_multipart_form_data() && read([&](const char* data, size_t size) {
      if (length <= kUnscreenedBytes && length + size > kUnscreenedBytes) {
        wanted = screen(Convert(request, "", tls));
      }
      length += size;
      body.append(data, wanted ? size : 0);
      return length <= limit;
    });
    Send(whole ? handler(Convert(request, wanted ? std::string_view(body) : "", tls))
               : HttpResponse::Text(413, fmt::format("A request's body must be one part of at most {} bytes", limit)),
         response);
  };
  // A dot would not match a line break, which a name in the path may hold.
  const std::string any_path = R"([\s\S]*)";
  server.Get(any_path, without_body).Delete(any_path, without_body).Post(any_path, with_body);

  const auto& [address, port] = options.endpoint;
  state_->port = port == 0 ? server.bind_to_any_port(address) : (server.bind_to_port(address, port) ? port : -1);
  if (state_->port < 0) {
    Fail(ErrorKind::kInvalidArguments, "Cannot listen on {} port {}: {}", address, port,
         std::generic_category().message(errno));
  }
  state_->acceptor = std::jthread([&server] { server.listen_after_bind(); });
  server.wait_until_ready();
}

HttpListener::~HttpListener() { state_->server->stop(); }

int HttpListener::port() const { return state_->port; }

}  // namespace varve::server
