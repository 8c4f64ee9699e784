#include "table/lineage.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/number_text.h"

namespace varve::table {

std::optional<int64_t> LinkOf(const iceberg::Snapshot& snapshot, std::string_view entry) {
  // Few snapshots have the entry, and to parse a summary costs far more than to search it.
  if (!snapshot.json.contains(entry)) {
    return std::nullopt;
  }
  const iceberg::Properties summary = snapshot.Summary();
  const auto found = summary.find(entry);
  return found == summary.end() ? std::nullopt : ParseInteger(found->second);
}

Lineage::Lineage(const iceberg::TableMetadata& table) {
  for (const iceberg::SnapshotPtr& snapshot : table.snapshots) {
    std::vector<int64_t> links;
    for (const std::optional<int64_t> link : {snapshot->parent_id, LinkOf(*snapshot, kMergedSnapshotEntry)}) {
      if (link) {
        links.push_back(*link);
      }
    }
    Define(snapshot->id, snapshot, links);
  }
  ReadExpiredLinks(table.Property(kExpiredLinksProperty, ""));
  for (const auto& [name, ref] : table.refs) {
    if (ref.kind == iceberg::RefKind::kBranch) {
      heads_.push_back(Intern(ref.snapshot_id));
    }
  }
  std::ranges::sort(heads_);
  heads_.erase(std::ranges::unique(heads_).begin(), heads_.end());
}

size_t Lineage::Intern(int64_t id) {
  const auto [place, is_new] = index_.try_emplace(id, nodes_.size());
  if (is_new) {
    nodes_.push_back({id});
  }
  return place->second;
}

void Lineage::Define(int64_t id, iceberg::SnapshotPtr snapshot, std::span<const int64_t> links) {
  const size_t node = Intern(id);
  if (std::exchange(nodes_[node].known, true)) {
    return;
  }
  nodes_[node].snapshot = std::move(snapshot);
  for (const int64_t link : links) {
    const size_t ancestor = Intern(link);
    nodes_[node].links.push_back(ancestor);
    nodes_[ancestor].children.push_back(node);
  }
}

/// Commas part the snapshots. Each is its id and then its links, parted by spaces. One that is malformed counts as
/// lost.
void Lineage::ReadExpiredLinks(std::string_view text) {
  for (const auto item : std::views::split(text, ',')) {
    std::vector<int64_t> ids;
    bool well_formed = !item.empty();
    for (const auto word : std::views::split(item, ' ')) {
      const std::optional<int64_t> id = ParseInteger(std::string_view(word));
      well_formed = well_formed && id;
      ids.push_back(id.value_or(0));
    }
    if (well_formed) {
      Define(ids.front(), nullptr, std::span(ids).subspan(1));
    }
  }
}

std::vector<bool> Lineage::Reach(std::vector<size_t> starts, Edges edges) const {
  std::vector<bool> reached(nodes_.size());
  while (!starts.empty()) {
    const size_t node = starts.back();
    starts.pop_back();
    if (!reached[node]) {
      reached[node] = true;
      starts.insert(starts.end(), (nodes_[node].*edges).begin(), (nodes_[node].*edges).end());
    }
  }
  return reached;
}

std::vector<size_t> Lineage::CountHeads() const {
  std::vector<size_t> counts(nodes_.size());
  for (const size_t head : heads_) {
    const std::vector<bool> reached = Reach({head});
    for (size_t i = 0; i < counts.size(); ++i) {
      counts[i] += reached[i] ? 1 : 0;
    }
  }
  return counts;
}

std::vector<iceberg::SnapshotPtr> Lineage::History(int64_t head) const {
  const std::vector<bool> reached = Reach({index_.at(head)});
  std::vector<iceberg::SnapshotPtr> history;
  for (size_t i = 0; i < nodes_.size(); ++i) {
    if (reached[i] && nodes_[i].snapshot) {
      history.push_back(nodes_[i].snapshot);
    }
  }
  std::ranges::sort(history, std::greater(), [](const iceberg::SnapshotPtr& snapshot) {
    return std::pair(snapshot->sequence_number, snapshot->timestamp_ms);
  });
  return history;
}

bool Lineage::Descends(int64_t head, int64_t ancestor) const {
  const Node* node = &nodes_[index_.at(head)];
  // The limit ends the walk if corrupt metadata has a cycle.
  for (size_t steps = 0; node->id != ancestor && !node->links.empty() && steps < nodes_.size(); ++steps) {
    node = &nodes_[node->links.front()];
  }
  return node->id == ancestor;
}

bool Lineage::MayHideLink(const std::vector<bool>& from, const std::vector<bool>& to) const {
  int64_t first_number = INT64_MAX;
  for (size_t i = 0; i < nodes_.size(); ++i) {
    if (to[i] && !from[i]) {
      first_number = std::min(first_number, nodes_[i].snapshot ? nodes_[i].snapshot->sequence_number : 0);
    }
  }
  // No snapshot descends from a later one.
  std::vector<size_t> earlier;
  for (size_t i = 0; i < nodes_.size(); ++i) {
    if (nodes_[i].snapshot && nodes_[i].snapshot->sequence_number < first_number) {
      earlier.push_back(i);
    }
  }
  const std::vector<bool> is_earlier = Reach(std::move(earlier));
  return std::ranges::any_of(std::views::iota(size_t{0}, nodes_.size()),
                             [&](size_t i) { return from[i] && !to[i] && !nodes_[i].known && !is_earlier[i]; });
}

Lineage::Bases Lineage::FindBases(int64_t one, int64_t other) const {
  const std::vector<bool> of_one = Reach({index_.at(one)});
  const std::vector<bool> of_other = Reach({index_.at(other)});
  if (of_one[index_.at(other)] || of_other[index_.at(one)]) {
    return {{of_one[index_.at(other)] ? other : one}};
  }
  const auto is_common = [&](size_t node) { return of_one[node] && of_other[node]; };
  Bases bases;
  for (size_t i = 0; i < nodes_.size(); ++i) {
    if (is_common(i) && std::ranges::none_of(nodes_[i].children, is_common)) {
      bases.ids.push_back(nodes_[i].id);
    }
  }
  bases.uncertain = MayHideLink(of_one, of_other) || MayHideLink(of_other, of_one);
  return bases;
}

std::vector<int64_t> Lineage::BasesOfBranches() const {
  const std::vector<size_t> counts = CountHeads();
  std::vector<int64_t> bases;
  for (size_t i = 0; i < nodes_.size(); ++i) {
    const auto serves_as_many = [&](size_t child) { return counts[child] == counts[i]; };
    if (counts[i] > 1 && nodes_[i].snapshot && std::ranges::none_of(nodes_[i].children, serves_as_many)) {
      bases.push_back(nodes_[i].id);
    }
  }
  return bases;
}

std::string Lineage::LinksAfterExpiry(std::span<const int64_t> expiring) const {
  std::vector<bool> gone(nodes_.size());
  for (const int64_t id : expiring) {
    gone[index_.at(id)] = true;
  }
  // What all branches share matters only as far back as a link from the part that they do not share.
  const std::vector<size_t> counts = CountHeads();
  std::vector<size_t> linked;
  for (size_t i = 0; i < nodes_.size(); ++i) {
    gone[i] = gone[i] || !nodes_[i].snapshot;
    if (counts[i] > 0 && counts[i] < heads_.size()) {
      linked.insert(linked.end(), nodes_[i].links.begin(), nodes_[i].links.end());
    }
  }
  const std::vector<bool> matters = Reach(std::move(linked), &Node::children);
  const auto is_on_a_branch = [&](size_t node) { return counts[node] > 0; };
  const auto is_noted = [&](size_t node) {
    return gone[node] && nodes_[node].known && matters[node] && is_on_a_branch(node);
  };
  // A run of expired snapshots needs only its first: the others hand it their links.
  const auto is_within_a_run = [&](size_t node) {
    const std::vector<size_t>& children = nodes_[node].children;
    return is_noted(node) && std::ranges::count_if(children, is_on_a_branch) == 1 &&
           gone[*std::ranges::find_if(children, is_on_a_branch)];
  };

  std::vector<std::string> items;
  for (size_t i = 0; i < nodes_.size(); ++i) {
    if (!is_noted(i) || is_within_a_run(i)) {
      continue;
    }
    std::vector<int64_t> ids{nodes_[i].id};
    std::vector<size_t> pending(nodes_[i].links.rbegin(), nodes_[i].links.rend());
    while (!pending.empty()) {
      const size_t link = pending.back();
      pending.pop_back();
      if (is_within_a_run(link)) {
        pending.insert(pending.end(), nodes_[link].links.rbegin(), nodes_[link].links.rend());
      } else if (!std::ranges::contains(ids, nodes_[link].id)) {
        ids.push_back(nodes_[link].id);
      }
    }
    items.push_back(fmt::to_string(fmt::join(ids, " ")));
  }
  std::ranges::sort(items);
  return fmt::to_string(fmt::join(items, ","));
}

}  // namespace varve::table
