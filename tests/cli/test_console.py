"""Reports where only a Windows code page can be written."""

import pytest
from support import archie, write

pytestmark = pytest.mark.slow


def test_a_report_in_cp1252_escapes_only_the_students_own_signs(tmp_path):
    spec = """
        title: Signs
        file: lab
        objectives:
          - {title: Right, examples: ["one() == 1"]}
          - {title: Nought, examples: ["nought() == '○'"]}
    """
    write(tmp_path, {"lab.yaml": spec, "lab.py": "def one(): return 1\ndef nought(): return 'o'"})
    env = {"PYTHONIOENCODING": "cp1252"}
    report = archie("diagnose", "lab.yaml", "lab.py", cwd=tmp_path, env=env, status=1).stdout
    assert "x Not met: Nought" in report and "+ Met: Right" in report
    assert "\\u25cb" in report and "\\u27" not in report
