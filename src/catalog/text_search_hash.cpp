#include "catalog/text_search_hash.h"

#include "catalog/code_hash.h"
#include "pg/catalog_row.h"

extern "C" {
#include "access/heapam.h"
#include "access/table.h"
#include "catalog/pg_ts_config.h"
#include "catalog/pg_ts_config_map.h"
#include "catalog/pg_ts_dict.h"
#include "common/hashfn.h"
}

namespace mvrewrite {
namespace {

uint64 dictionary_hash(Oid dictionary) {
    const char *options = cached_text(TSDICTOID, dictionary, Anum_pg_ts_dict_dictinitoption);
    return hash_text(psprintf("%u %s", dictionary, options != nullptr ? options : ""));
}

uint64 sum_over(Oid catalog, FunctionRef<uint64(HeapTuple)> hash) {
    Relation relation = table_open(catalog, AccessShareLock);
    TableScanDesc scan = table_beginscan_catalog(relation, 0, nullptr);
    uint64 total = 0;
    while (HeapTuple row = heap_getnext(scan, ForwardScanDirection))
        total += hash(row);
    table_endscan(scan);
    table_close(relation, AccessShareLock);
    return total;
}

uint64 with_name(uint64 content, Oid schema, const NameData &name) {
    return hash_combine64(content, hash_text(psprintf("%u %s", schema, NameStr(name))));
}

} // namespace

bool reads_text_search_catalogs(Oid function) {
    const char *found = function < FirstNormalObjectId ? get_func_name(function) : nullptr;
    std::string_view name = found != nullptr ? found : "";
    return name.ends_with("to_tsvector") || name.ends_with("to_tsquery") ||
           name.starts_with("ts_match_t") || name == "ts_headline" || name == "ts_lexize" ||
           name == "ts_debug";
}

Oid named_search_configuration(const Node *node) {
    const auto *constant = as<Const>(node);
    bool names_one =
        constant != nullptr && constant->consttype == REGCONFIGOID && !constant->constisnull;
    return names_one ? DatumGetObjectId(constant->constvalue) : InvalidOid;
}

uint64 search_configuration_hash(Oid configuration) {
    uint64 total = 0;
    for_each_catalog_row(TSConfigMapRelationId, TSConfigMapIndexId, Anum_pg_ts_config_map_mapcfg,
                         configuration, [&](HeapTuple row) {
                             const auto &map = form_of<FormData_pg_ts_config_map>(row);
                             total = hash_combine64(total, map.maptokentype);
                             total = hash_combine64(total, dictionary_hash(map.mapdict));
                         });
    return total;
}

uint64 text_search_hash() {
    auto of_configuration = [](HeapTuple tuple) {
        const auto &row = form_of<FormData_pg_ts_config>(tuple);
        return with_name(search_configuration_hash(row.oid), row.cfgnamespace, row.cfgname);
    };
    auto of_dictionary = [](HeapTuple tuple) {
        const auto &row = form_of<FormData_pg_ts_dict>(tuple);
        return with_name(dictionary_hash(row.oid), row.dictnamespace, row.dictname);
    };
    return sum_over(TSConfigRelationId, of_configuration) +
           sum_over(TSDictionaryRelationId, of_dictionary);
}

} // namespace mvrewrite
