"""An installed copy works outside the checkout."""

import json
import shlex
import shutil
import sys
import venv

import pytest

pytestmark = pytest.mark.install


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_checks_the_paper_and_the_example(route, root, shell, tmp_path):
    def run(line):
        outcome = shell(line, tmp_path)
        assert outcome.code == 0, f"{line}\n{outcome.out}\n{outcome.err}"
        return outcome.out

    venv.create(tmp_path / "env", with_pip=True)
    source = f"git+{root.as_uri()}"
    if route == "wheel":
        run(shlex.join([sys.executable, "-m", "pip", "wheel", "--no-deps", str(root)]))
        [source] = map(str, tmp_path.glob("omniverify-*.whl"))
    run(f"env/bin/pip install {shlex.quote(source)}")
    shutil.copytree(root / "examples", tmp_path / "mine")

    assert json.loads(run("env/bin/omniverify paper --json --out paper"))["claims"]
    run("env/bin/omniverify replay paper")
    run("env/bin/omniverify check mine/concentration.toml")
    run("env/bin/omniverify check mine/concentration.py --out example")
    run("env/bin/pip install pytest")
    assert "passed" in run("env/bin/pytest --pyargs proofs_checks -o activation=softplus -k lemma-2.2")
