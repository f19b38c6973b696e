from pathlib import Path

EXAMPLES = Path(__file__).parents[3] / "examples/python"


def test_pagerank(launch, tmp_path):
    (tmp_path / "links.csv").write_text("source,target\nann,hub\nbob,hub\n$x_$,hub\nhub,ann\n")
    result = launch(EXAMPLES / "pagerank.py", "links.csv", "--names", "--plot=top.png", ranks=3)
    assert result.returncode == 0
    assert [line.split()[1] for line in result.stdout.splitlines()[1:3]] == ["hub", "ann"]
    assert (tmp_path / "top.png").read_bytes().startswith(b"\x89PNG")


def test_feature_store(launch):
    result = launch(EXAMPLES / "feature_store.py", "--scale=10", "--steps=40", hosts=True)
    assert result.returncode == 0
    first, *_, last = (
        float(line.split()[-1]) for line in result.stdout.splitlines() if "loss" in line
    )
    assert last < first / 10
