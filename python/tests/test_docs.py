import re
from pathlib import Path


def test_the_manuals_examples_hold():
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    names = {}
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)  # noqa: S102
    names["test_orders_of_a_customer"](names["db"], None)
