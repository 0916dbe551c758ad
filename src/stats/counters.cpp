#include "stats/counters.h"

#include "stats/shared_table.h"

namespace mvrewrite {
namespace {

struct Counts {
    SharedCount hits;
    SharedCount fallbacks;
};

constexpr int most_views = 10000;
constinit SharedTable<ViewKey, Counts> table("mvrewrite counters", most_views);

void count(Oid view, SharedCount Counts::*counter) {
    ViewKey key{MyDatabaseId, view};
    auto add_one = [&](Counts &counts) { (counts.*counter).add(1); };
    if (!table.find(key, add_one))
        table.write(key, add_one);
}

} // namespace

void reserve_view_counters() {
    reserve_at_startup<table>();
}

void count_hit(Oid view) {
    count(view, &Counts::hits);
}

void count_fallback(Oid view) {
    count(view, &Counts::fallbacks);
}

std::optional<ViewCounters> view_counters(Oid view) {
    if (!table.attached())
        return std::nullopt;
    ViewCounters result;
    table.find({MyDatabaseId, view}, [&](Counts &counts) {
        result = {counts.hits.get(), counts.fallbacks.get()};
    });
    return result;
}

void reset_view_counters(Oid view) {
    table.remove_if([&](const ViewKey &key) {
        return key.database == MyDatabaseId && (view == InvalidOid || key.view == view);
    });
}

} // namespace mvrewrite
