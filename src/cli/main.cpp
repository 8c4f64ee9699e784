#include <CLI/CLI.hpp>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <ranges>
#include <string>

#include "base/error.h"
#include "base/text.h"
#include "cli/completion_script.h"
#include "cli/error_report.h"
#include "cli/moves.h"
#include "cli/serve.h"
#include "cli/shell.h"
#include "cli/terminal_text.h"
#include "session/session.h"

namespace varve::cli {
namespace {

constexpr int kExitUsage = 2;

constexpr const char* kExamples = R"x(Examples:
  varve
  varve --execute "CREATE TABLE trips AS SELECT * FROM read_csv('trips.csv')"
  varve --execute 'SELECT * FROM "trips$snapshots"' --output-format VERTICAL
  varve --warehouse ~/lake --file nightly.sql
  echo 'SELECT * FROM trips' | varve --output-format CSV_HEADER > copy.csv
  varve serve --port 8080
  varve --warehouse ~/lake backup /mnt/backups/monday
  source <(varve completion bash)

A script stops at its first error, with exit status 1.)x";

/// What every command needs to open its warehouse.
struct WarehouseArguments {
  std::string directory = "warehouse";
  WarehouseOptions options;
};

void AddWarehouseOptions(CLI::App& app, WarehouseArguments& arguments) {
  app.add_option("--warehouse", arguments.directory, "Folder of the tables, made on first use")
      ->envname("VARVE_WAREHOUSE")
      ->type_name("DIR")
      ->capture_default_str();
  app.add_option("--memory-limit", arguments.options.memory_limit, "For queries and caches, such as 2GB")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->type_name("SIZE");
}

const std::map<std::string, OutputFormat>& Formats() {
  static const std::map<std::string, OutputFormat> kFormats{{"ALIGNED", OutputFormat::kAligned},
                                                            {"VERTICAL", OutputFormat::kVertical},
                                                            {"MARKDOWN", OutputFormat::kMarkdown},
                                                            {"CSV", OutputFormat::kCsv},
                                                            {"CSV_HEADER", OutputFormat::kCsvHeader},
                                                            {"TSV", OutputFormat::kTsv},
                                                            {"JSON", OutputFormat::kJson},
                                                            {"NULL", OutputFormat::kNull}};
  return kFormats;
}

void AddShellOptions(CLI::App& app, ShellOptions& options) {
  static const std::string kFormatNames = "ALIGNED, VERTICAL, MARKDOWN, CSV, CSV_HEADER, TSV, JSON or NULL";

  const auto add = [&app](const char* name, const char* type, const std::string& help,
                          const std::function<void(const std::string&)>& set) {
    return app.add_option_function<std::string>(name, set, help)->type_name(type);
  };
  SessionOptions& session = options.session;
  add("--catalog", "NAME", "Catalog of unqualified names", [&](const std::string& name) {
    session.catalog = Lower(name);
  })->default_str(*session.catalog);
  add("--schema", "NAME", "Schema of unqualified names", [&](const std::string& name) {
    session.schema = Lower(name);
  })->default_str(*session.schema);
  app.add_option("--user", session.user, "Who runs the statements")->type_name("NAME")->capture_default_str();
  app.add_option("--timezone", session.time_zone, "Time zone of the session, such as Europe/Oslo")
      ->type_name("ZONE")
      ->capture_default_str();
  CLI::Option* execute =
      add("-e,--execute", "SQL", "Run these statements and exit", [&](const std::string& sql) { options.sql = sql; });
  add("-f,--file", "FILE", "Run this script and exit", [&](const std::string& file) { options.file = file; })
      ->check(CLI::Validator(CLI::ExistingFile).description(""))
      ->excludes(execute);
  add("--output-format", "FORMAT", kFormatNames, [&](const std::string& name) {
    const auto format = Formats().find(Upper(name));
    if (format == Formats().end()) {
      throw CLI::ValidationError("--output-format", name + " is not one of " + kFormatNames);
    }
    options.format = format->second;
  })->default_str("ALIGNED");
}

CLI::App* AddServeCommand(CLI::App& app, server::ServerOptions& options) {
  CLI::App* serve = app.add_subcommand("serve", "Serve the warehouse to Trino, Presto and Iceberg clients");
  serve->fallthrough()->footer("");
  server::HttpOptions& http = options.http;
  serve->add_option("--listen", http.endpoint.address, "Address to listen on")
      ->type_name("ADDRESS")
      ->capture_default_str();
  serve->add_option("--port", http.endpoint.port, "Port to listen on; 0 takes a free one")
      ->check(CLI::Range(0, UINT16_MAX).description(""))
      ->capture_default_str();
  CLI::Option* certificate =
      serve->add_option("--tls-cert", http.tls_certificate, "PEM certificate chain, for HTTPS")->type_name("FILE");
  CLI::Option* key = serve->add_option("--tls-key", http.tls_key, "PEM private key")->type_name("FILE");
  key->needs(certificate->needs(key));
  serve->add_option("--max-queries", options.queries.max_running, "Statements that may run at once")
      ->capture_default_str();
  serve->add_option("--client-timeout", options.queries.client_timeout, "Cancel a query whose client is silent so long")
      ->type_name("SECONDS")
      ->default_str(std::to_string(options.queries.client_timeout.count()));
  serve->add_option("--allow-cluster", options.queries.allowed_clusters, "A Trino that sessions may set as cluster_uri")
      ->type_name("URI");
  return serve;
}

void AddOutline(const CLI::App& command, const std::string& name, std::vector<CommandOutline>& outlines) {
  CommandOutline outline{name, command.get_description()};
  for (const CLI::Option* option : command.get_options()) {
    if (option->nonpositional()) {
      outline.options.push_back({option->get_single_name(), option->get_description(),
                                 option->get_expected() == 0 ? "" : option->get_type_name()});
      if (option->get_type_name() == "FORMAT") {
        std::ranges::copy(std::views::keys(Formats()), std::back_inserter(outline.options.back().choices));
      }
    }
  }
  outlines.push_back(std::move(outline));
  for (const CLI::App* subcommand : command.get_subcommands({})) {
    AddOutline(*subcommand, subcommand->get_name(), outlines);
  }
}

int Run(int argc, char** argv) {
  CLI::App app("Varve: SQL on versioned Apache Iceberg tables.", "varve");
  app.set_version_flag("--version", "varve " VARVE_VERSION);
  app.footer(kExamples);
  app.get_formatter()->enable_footer_formatting(false);
  app.failure_message([](const CLI::App* /*app*/, const CLI::Error& error) {
    return Printable(error.what()) + "\nRun varve --help for the options.\n";
  });
  WarehouseArguments arguments;
  AddWarehouseOptions(app, arguments);
  ShellOptions shell;
  // A subcommand's help repeats only the program's usual group.
  const std::string usual_group = app.option_defaults()->get_group();
  app.option_defaults()->group("SHELL OPTIONS");
  AddShellOptions(app, shell);
  app.option_defaults()->group(usual_group);
  server::ServerOptions server;
  const CLI::App* serve = AddServeCommand(app, server);
  std::string backup_target;
  CLI::App* backup = app.add_subcommand("backup", "Copy the warehouse as it is at one moment, while it is in use");
  backup->fallthrough()->footer("");
  backup->add_option("folder", backup_target, "A new or empty folder")->type_name("DIR")->required();
  bool skips_broken = false;
  CLI::App* relocate = app.add_subcommand("relocate", "Rewrite the paths in a warehouse that was moved or copied");
  relocate->fallthrough()->footer("");
  relocate->add_flag("--skip-broken", skips_broken, "Give up on files that are missing or corrupt");
  std::string shell_name;
  app.add_subcommand("completion", "Print the script that makes a shell complete this command")
      ->add_option("shell", shell_name)
      ->check(CLI::IsMember({"bash", "zsh", "fish"}))
      ->required();
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? EXIT_SUCCESS : kExitUsage;
  }

  if (!shell_name.empty()) {
    std::vector<CommandOutline> outlines;
    AddOutline(app, "", outlines);
    std::fputs(CompletionScript(shell_name, outlines).c_str(), stdout);
    return EXIT_SUCCESS;
  }
  try {
    if (serve->parsed()) {
      return Serve(arguments.directory, arguments.options, server);
    }
    if (backup->parsed()) {
      return Backup(arguments.directory, arguments.options, backup_target);
    }
    if (relocate->parsed()) {
      return Relocate(arguments.directory, arguments.options, skips_broken);
    }
    Warehouse warehouse(arguments.directory, arguments.options);
    return RunShell(warehouse, shell);
  } catch (...) {
    const Error error = CurrentError();
    std::fputs(DescribeError(error).c_str(), stderr);
    return ExitStatusOf(error);
  }
}

}  // namespace
}  // namespace varve::cli

int main(int argc, char** argv) {
  const int status = varve::cli::Run(argc, argv);
  // The warehouse is closed by now. What is skipped is the libraries' slow freeing of their static data.
  std::fflush(nullptr);
  std::_Exit(status);
}
