"""What is imported is what was last shown."""

from sigcap.flows.import_plan import ImportPlan
from tests.exchange.test_label_tables import ONE_TAKE
from tests.formats.files import save


def test_an_answer_to_earlier_options_is_never_shown(tmp_path):
    save(tmp_path, "set/1_ann.csv", ONE_TAKE)
    waiting, shown = [], []
    plan = ImportPlan(
        [tmp_path / "set", tmp_path / "absent"],
        lambda name, job, then, failed: waiting.append(lambda: then(job())),
        lambda: shown.append(plan.found),
    )
    plan.state()
    plan.state(pattern="{take}_{signer}")
    plan.state(pattern="{take}_{signer}", y_down=True)
    waiting.pop()()
    assert (any(shown), len(waiting)) == (False, 1)
    waiting.pop()()
    (example,) = plan.found.examples
    assert (example.writer, example.signature.y.max()) == ("ann", 0)
    assert "absent" in plan.found.problems[0]

    plan.state(rate="2")
    assert (plan.found, waiting) == (None, [])
    assert "rate must be from" in plan.error
