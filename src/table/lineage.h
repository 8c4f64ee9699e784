#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "iceberg/table_metadata.h"

namespace varve::table {

/// Entries of a snapshot's summary that say where its changes came from.
inline constexpr std::string_view kMergedSnapshotEntry = "varve.merged-snapshot-id";
inline constexpr std::string_view kMergedBranchEntry = "varve.merged-branch";
inline constexpr std::string_view kRevertedSnapshotEntry = "varve.reverted-snapshot-id";
inline constexpr std::string_view kPickedSnapshotEntry = "varve.picked-snapshot-id";
/// Iceberg's own name for the last, which other engines write and heed.
inline constexpr std::string_view kSourceSnapshotEntry = "source-snapshot-id";

/// The table property in which expiry leaves the links of the snapshots that led from branches to their bases.
inline constexpr std::string_view kExpiredLinksProperty = "varve.expired-links";

/// The snapshot id in an entry of the summary, if there is one.
std::optional<int64_t> LinkOf(const iceberg::Snapshot& snapshot, std::string_view entry);

/// How a table's snapshots descend from each other, by parent links and merge links.
class Lineage {
 public:
  struct Bases {
    /// The nearest common ancestors. Some may have expired.
    std::vector<int64_t> ids;
    /// Whether expired snapshots whose links are lost may hide nearer ones.
    bool uncertain = false;
  };

  explicit Lineage(const iceberg::TableMetadata& table);

  /// `head` and those of its ancestors that the table retains, newest first.
  std::vector<iceberg::SnapshotPtr> History(int64_t head) const;

  /// Whether parent links alone lead from `head` to `ancestor`.
  bool Descends(int64_t head, int64_t ancestor) const;

  Bases FindBases(int64_t one, int64_t other) const;

  /// The snapshots where the histories of branches meet. The bases of any two branches are among them.
  std::vector<int64_t> BasesOfBranches() const;

  /// What kExpiredLinksProperty must hold for any two branches to find the same bases once these snapshots are gone.
  std::string LinksAfterExpiry(std::span<const int64_t> expiring) const;

 private:
  struct Node {
    int64_t id = 0;
    /// Null if it has expired.
    iceberg::SnapshotPtr snapshot;
    /// False if it has expired, and its links with it.
    bool known = false;
    /// The parent is first.
    std::vector<size_t> links;
    /// The nodes that link to it.
    std::vector<size_t> children;
  };
  using Edges = std::vector<size_t> Node::*;

  size_t Intern(int64_t id);
  void Define(int64_t id, iceberg::SnapshotPtr snapshot, std::span<const int64_t> links);
  void ReadExpiredLinks(std::string_view text);

  /// For each node, whether it is one of `starts` or the edges lead to it from them.
  std::vector<bool> Reach(std::vector<size_t> starts, Edges edges = &Node::links) const;
  /// Whether lost links may lead from what only one side has to what only the other has.
  bool MayHideLink(const std::vector<bool>& from, const std::vector<bool>& to) const;
  /// For each node, how many of `heads_` have it in their history.
  std::vector<size_t> CountHeads() const;

  std::vector<Node> nodes_;
  std::unordered_map<int64_t, size_t> index_;
  /// Of the branches, each once.
  std::vector<size_t> heads_;
};

}  // namespace varve::table
