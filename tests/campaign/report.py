"""What is printed at the end. Each function takes the evidence of one or more campaigns."""

from collections import Counter

from tests.campaign import faults

_FINDINGS_SHOWN = 5


def print_figures(campaigns):
    def read(what):
        return [entry for evidence in campaigns for entry in evidence.read(what)]

    def column(sql):
        return [value for evidence in campaigns for (value,) in evidence.rows(sql)]

    def distinct(what, key):
        return sum(len(set(map(key, evidence.read(what)))) for evidence in campaigns)

    kills, effects, feeds = read("killed"), len(read("effect")), read("followed")
    named = {("daemon", point) for point in faults.RECOVERY_POINTS}
    roles = {"daemon", "client"} | {kill.role for kill in kills}
    named |= {(role, point) for role in roles for point in faults.POINTS[role]}
    hits = [(kill.role, kill.point) for kill in kills if (kill.role, kill.point) in named]
    repeats = effects - distinct("effect", lambda effect: (effect.job, effect.action))
    broken_off = len(column("SELECT id FROM feed_texts WHERE chars IS NULL"))
    drains = [(deploy.time - deploy.at) / 1000 for deploy in read("deployed")]
    figures = {
        "Kills": _counted(kill.role for kill in kills),
        "Deploys": f"{len(drains)}; the slowest took {max(drains, default=0):.1f} s",
        "At named points": f"{len(hits)}, at {len(set(hits))} of the {len(named)}; {len(read('missed'))} missed",
        "Jobs acknowledged": distinct("acknowledged", lambda entry: entry.job),
        "Runs": _counted(column("SELECT kind FROM runs")),
        "Effects": f"{effects}, of which {repeats} were repeats",
        "Approvals": _counted(column("SELECT reason FROM approvals")),
        "Events": len(read("heard")),
        "Attachments": len(column("SELECT id FROM attachments")),
        "Documents": len(column("SELECT id FROM documents")),
        "Durable functions": f"{distinct('drawn', lambda entry: entry.job)}, called {len(read('drawn'))} times",
        "Reminders": sum(len(evidence.jobs_of("reminder")) for evidence in campaigns),
        "Feeds followed": f"{len(feeds)}; {broken_off} streamed texts broke off",
    }
    for name, figure in figures.items():
        print(f"{name:<18} {figure}")


def print_verdict(check, campaigns):
    findings = [(each.site.folder.name, finding) for each in campaigns for finding in check(each)]
    print(f"{'FAILED' if findings else 'ok':<6} {check.__doc__}")
    for folder, finding in findings[:_FINDINGS_SHOWN]:
        print(f"       - {finding}" + (f" (seed {folder})" if len(campaigns) > 1 else ""))
    if len(findings) > _FINDINGS_SHOWN:
        print(f"       - and {len(findings) - _FINDINGS_SHOWN} more")
    return not findings


def _counted(names):
    counts = Counter(names)
    return f"{counts.total()}: " + ", ".join(f"{count} {name}" for name, count in counts.most_common())
