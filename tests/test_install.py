"""An installed copy works outside the checkout, with the oldest libraries that we allow and with the newest."""

import ast
import json
import shlex
import shutil
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version


@pytest.fixture
def project(root):
    return tomllib.loads((root / "pyproject.toml").read_text())["project"]


@pytest.fixture
def run(root, shell, tmp_path):
    """Run a line in a folder that has a copy of the examples, and an empty environment in env/."""

    def run(line, code=0):
        outcome = shell(f"unset PYTHONPATH; {line}", tmp_path)
        assert outcome.code == code, f"{line}\n{outcome.out}\n{outcome.err}"
        return outcome.out

    run(f"uv venv --python {shlex.quote(sys.executable)} env")
    shutil.copytree(root / "examples", tmp_path / "mine")
    return run


def test_every_import_is_declared(root, project):
    extras = project["optional-dependencies"]
    required = [Requirement(line) for line in (*project["dependencies"], *extras["cluster"], *extras["pytest"])]
    declared = {canonicalize_name(name) for each in required for name in (each.name, *each.extras)}
    imported = set()
    for file in (*root.glob("verify/**/*.py"), *root.glob("proofs_checks/**/*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module)
    packages = {name.partition(".")[0] for name in imported} - {"verify", "proofs_checks", *sys.stdlib_module_names}
    providers = packages_distributions()
    assert [name for name in packages if not declared & set(map(canonicalize_name, providers[name]))] == []
    assert [name for name in imported if "._" in name and name.partition(".")[0] in packages] == []


@pytest.mark.oldest
def test_the_main_commands_run_from_a_wheel_with_the_oldest_libraries(root, project, run, tmp_path):
    run(f"uv build --wheel --out-dir . {shlex.quote(str(root))}")
    pyproject = shlex.quote(str(root / "pyproject.toml"))
    run(f"uv pip install --python env --resolution lowest-direct -r {pyproject} --extra pytest omniverify-*.whl")
    installed = {each["name"]: each["version"] for each in json.loads(run("uv pip list --python env --format json"))}
    for required in map(Requirement, project["dependencies"]):
        [floor] = (bound.version for bound in required.specifier if bound.operator == ">=")
        assert Version(installed[canonicalize_name(required.name)]) == Version(floor), f"{required} is never tested"

    (tmp_path / "table.csv").write_bytes(
        ("dosé;ward;y\n" + "0,5;east;ill\n;west;well\n2;east;well\n" * 20).encode("cp1252")
    )
    for line in (
        "prove 'log(1 + x) <= x' --on 'x > -1' --out proof",
        "replay proof",
        "constant --sup 'x*exp(-x)'",
        "activation softplus --out activation",
        "check mine/concentration.toml",
        "check mine/concentration.py --out example",
        "fit table.csv --label y --out fit",
        "bounds bi-lipschitz",
        "paper --only lemma-4.2 --only thm-b.1 --only thm-3.1/sweeps --out paper",
        "replay paper",
    ):
        run(f"env/bin/omniverify {line}")
    assert "<svg" in (tmp_path / "paper/report.html").read_text()
    run("env/bin/omniverify prove '-x^2 >= 0'", code=1)
    run("env/bin/omniverify prove --jsn", code=2)
    run("env/bin/python -c 'import verify; verify.OmnipredictorClassifier().fit([[0], [1]], [*\"ab\"]).predict([[1]])'")
    assert "passed" in run("env/bin/pytest --pyargs proofs_checks -k lemma-4.4")


@pytest.mark.install
def test_the_last_commit_installs_by_its_url_and_checks_the_whole_paper(root, run):
    run(f"uv pip install --python env {shlex.quote(f'omniverify[pytest] @ git+{root.as_uri()}')}")
    assert json.loads(run("env/bin/omniverify paper --json --out paper"))["claims"]
    run("env/bin/omniverify replay paper")
    run("env/bin/omniverify check mine/concentration.py --out example")
    assert "passed" in run("env/bin/pytest --pyargs proofs_checks -o activation=softplus -k lemma-2.2")
