"""Says in words what an evaluation found. A lead counts only if its interval leaves out zero."""

from collections.abc import Iterator

from lpc.evaluation.scores import HUMAN, JUDGE_CHECK, MODEL, Estimate, Evaluation
from lpc.games.narration import listed
from lpc.outputs.labels import LOWER_IS_BETTER, best, interval, metric_name

# Those that a system can only win by heeding its inputs. How natural its lines are is not one.
HEEDING: tuple[str, ...] = ("truth", "timing_f1", "judge_win_rate", "bleu", "percentile_rank")


def verdicts(evaluation: Evaluation) -> Iterator[str]:
    for (one, other), differences in evaluation.differences.items():
        if evaluation.controls[one] == other:
            control = (
                "a random line" if other == "random_line" else "its control on shuffled inputs"
            )
            relations = {1: "beats", 0: "does no better than", -1: "does no better than"}
            metrics, other = HEEDING, control
        elif other in evaluation.controls:
            relations = {1: "is ahead of", 0: "cannot be separated from", -1: "is behind"}
            metrics = (*HEEDING, "detection_auc")
        else:
            continue
        found: dict[str, list[str]] = {relation: [] for relation in relations.values()}
        for metric in filter(differences.__contains__, metrics):
            found[relations[_lead(metric, differences[metric])]].append(metric_name(metric))
        subject = "The model" if one == MODEL else one
        yield from (f"{subject} {r} {other} on {listed(on)}." for r, on in found.items() if on)
    for system in evaluation.controls:
        if (share := evaluation.rows[system].get("narrator_share")) and share.value == 1:
            yield f"All of {'the' if system == MODEL else f"{system}'s"} lines are the narrator's."
    if check := evaluation.rows.get(HUMAN, {}).get(JUDGE_CHECK):
        worth = (
            "" if check.low > 0.5 else " That is no better than chance, so ignore its win rates."
        )
        yield (
            "The judge prefers people's true line to one from another moment at a rate of "
            f"{check.value:.3f} ({interval(check)}).{worth}"
        )


def best_by_metric(evaluation: Evaluation) -> dict[str, list[str]]:
    rivals = {name: row for name, row in evaluation.rows.items() if name != HUMAN}
    return {metric: best(rivals, metric) for metric in evaluation.metrics}


def standings(evaluation: Evaluation) -> Iterator[str]:
    leaders = [names for names in best_by_metric(evaluation).values() if names]
    for system in evaluation.controls:
        led = sum(system in names for names in leaders)
        subject = "The model" if system == MODEL else system
        yield f"{subject} has the best figure on {led} of the {len(leaders)} measures that differ."


def _lead(metric: str, difference: Estimate) -> int:
    lead = (difference.low > 0) - (difference.high < 0)
    return -lead if metric in LOWER_IS_BETTER else lead
