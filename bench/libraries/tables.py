"""The results as Markdown."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from statistics import mean, median

from subjects import Figures

TOOLS = ["maintainers", "libfuzzer", "rbt"]
# For each library and tool, a run for each seed.
Runs = dict[str, dict[str, list[Figures]]]


def markdown(rows: list[list[str]]) -> str:
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return "".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines)


def percent(runs: dict[str, list[Figures]], tool: str) -> float | None:
    """Of the outcomes that the maintainers' build has."""
    if not runs[tool] or not runs["maintainers"]:
        return None
    return 100 * float(median(run["taken"] for run in runs[tool])) / int(runs["maintainers"][0]["outcomes"])


def shown(value: float | None) -> str:
    return "" if value is None else f"{value:.1f}"


def causes(alarms: Iterable[Figures]) -> int:
    return len({(alarm["what"], alarm["place"]) for alarm in alarms})


def export_verdict(runs: list[Figures]) -> str:
    """Of the worst seed."""
    if not all(run["builds"] for run in runs):
        return "does not build"
    other = max(len(run["other_red"]) for run in runs)
    green = max(sum(not alarm["red"] for alarm in run["alarms"]) for run in runs)
    return ", ".join([f"{other} other red"] * bool(other) + [f"{green} not red"] * bool(green)) or "exact"


def rbt_cells(runs: list[Figures]) -> list[str]:
    def middle(figure: Callable[[Figures], float]) -> str:
        return f"{median(map(figure, runs)):.0f}"

    reproduced = middle(lambda run: causes(alarm for alarm in run["alarms"] if alarm["reproducer"] == "fails"))
    return [middle(lambda run: causes(run["alarms"])), reproduced, middle(lambda run: run["tests"]),
            export_verdict(runs), middle(lambda run: run["seconds"]), middle(lambda run: run["limit"]),
            middle(lambda run: run["megabytes"])]


def coverage_table(results: Runs) -> str:
    headings = ["Alarms", "Reproduced", "Tests", "Red tests", "Seconds", "Limit", "MB"]
    headings *= any(runs["rbt"] for runs in results.values())
    rows = [["Library", "Outcomes", "Maintainers %", "libFuzzer %", "rbt %", *headings]]
    for library, runs in results.items():
        rows.append([library, "".join(str(run["outcomes"]) for run in runs["maintainers"]),
                     *(shown(percent(runs, tool)) for tool in TOOLS),
                     *(rbt_cells(runs["rbt"]) if runs["rbt"] else [""] * len(headings))])
    columns = [[value for runs in results.values() if (value := percent(runs, tool)) is not None] for tool in TOOLS]
    rows.append(["mean", "", *(shown(mean(column)) if len(column) == len(results) else "" for column in columns),
                 *[""] * len(headings)])
    return markdown(rows)


def alarm_table(results: Runs) -> str:
    """Each cause once, as the first seed that found it shows it; then the red tests that are no reported failure."""
    rows = [["Library", "Place", "Failure", "Seeds", "Unit", "Test", "Reproducer", "Inputs"]]
    for library, runs in results.items():
        found: dict[tuple[str, str], dict[int, Figures]] = {}
        for run in runs["rbt"]:
            for alarm in run["alarms"]:
                found.setdefault((alarm["place"], alarm["what"]), {}).setdefault(run["seed"], alarm)
        for (place, what), seeds in sorted(found.items()):
            first = seeds[min(seeds)]
            rows.append([library, place, what, " ".join(map(str, sorted(seeds))), first["unit"],
                         "red" if first["red"] else "not red", first["reproducer"], f"`{first['inputs'][:200]}`"])
        rows += [[library, "", "none reported", str(run["seed"]), name, "red", "", ""]
                 for run in runs["rbt"] for name in run["other_red"]]
    return markdown(rows)
