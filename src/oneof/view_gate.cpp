#include "oneof/view_gate.h"

#include "config/settings.h"
#include "plugin/registered.h"

extern "C" {
#include "storage/lmgr.h"
}

namespace mvrewrite {

bool ViewGate::trusts_unknown() const {
    return settings.trust_unknown && !exact_;
}

void ViewGate::ask_providers(Oid view, Verdict &verdict) const {
    bool vouched = false;
    for (const ReadinessProvider &provider : Registered<ReadinessProvider>()) {
        verdict.transient = true; // no invalidation tells when a provider changes its mind
        Readiness answer = provider.answer({view, snapshot_, moment_});
        if (answer == Readiness::NotReady) {
            verdict.readiness = answer;
            verdict.reason = {"vetoed",
                              psprintf("readiness provider \"%s\" vetoes the view", provider.name)};
            return;
        }
        vouched |= answer == Readiness::Ready;
    }
    if (vouched) {
        verdict.readiness = Readiness::Ready;
        verdict.reason = {};
    }
}

Verdict ViewGate::judge(Oid view) const {
    if (!ConditionalLockRelationOid(view, AccessShareLock)) {
        Verdict busy;
        busy.reason = {"busy", "the view is locked, as by a refresh"};
        busy.transient = true;
        return busy;
    }
    Verdict verdict = check_readiness(view, snapshot_, exact_ ? 0 : settings.max_staleness);
    // The same plan may serve next where they do apply.
    verdict.transient |= exact_ && (settings.max_staleness != 0 || settings.trust_unknown);
    if (verdict.readiness == Readiness::Unknown)
        ask_providers(view, verdict);
    if (verdict.readiness == Readiness::NotReady)
        UnlockRelationOid(view, AccessShareLock);
    return verdict;
}

const Verdict &ViewGate::verdict(Oid view) {
    if (auto known = verdicts_.find(view); known != verdicts_.end())
        return *known->second;
    auto *verdict = make<Verdict>(judge(view));
    verdicts_.emplace(view, verdict);
    return *verdict;
}

void ViewGate::release(const List *kept) {
    for (auto entry = verdicts_.begin(); entry != verdicts_.end();) {
        auto [view, verdict] = *entry;
        if (verdict->readiness == Readiness::NotReady || list_member_oid(kept, view)) {
            ++entry;
        } else {
            UnlockRelationOid(view, AccessShareLock);
            entry = verdicts_.erase(entry);
        }
    }
}

} // namespace mvrewrite
