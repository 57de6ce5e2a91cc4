import engine


def results(hidden, seeds):
    return [engine.run_lab("encoder", hidden=hidden, seed=seed) for seed in range(seeds)]


def test_three_units_always_learn_it_and_often_as_a_binary_code():
    runs = results(3, seeds=10)
    assert [run["correct"] for run in runs] == [8] * 10
    assert sum(run["distinct_codes"] == 8 for run in runs) >= 4


def test_two_units_usually_do_and_one_cannot():
    assert sum(run["correct"] == 8 for run in results(2, seeds=6)) >= 3
    assert max(run["correct"] for run in results(1, seeds=4)) < 8
