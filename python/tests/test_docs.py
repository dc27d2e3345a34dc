import re
from pathlib import Path
from textwrap import indent

PAGE = (Path(__file__).parents[2] / "docs/python.md").read_text()


def test_the_manuals_examples_hold_and_record_what_it_shows(pytester):
    *script, test = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    # The examples before the last become the fixture that it asks for.
    body = indent("".join(script) + "return db", "    ")
    pytester.makepyfile(test_manual=f"import pytest\n@pytest.fixture\ndef db():\n{body}\n{test}")
    pytester.runpytest_subprocess("-p", "no:cacheprovider").assert_outcomes(passed=1)
    [recorded] = pytester.path.glob("queries/sqlite/*")
    assert f"$ cat queries/sqlite/*\n{recorded.read_text()}```" in PAGE
