"""A welcome notebook with the accidents that stop a plain kernel or mislead it."""

from nbformat.v4 import new_code_cell

from tests.support.lessons import cell_defining, solved


def messy_notebook():
    """All is right but `guessing_error`, and `squared_distances` on hidden cases alone."""
    notebook = solved(
        "00_welcome",
        guessing_error="def guessing_error(y):\n    return 0.0 if len(y) < 2 else '<b>&'",
        squared_distances="def squared_distances(X, p):\n    return ((X - p)[:, :2] ** 2).sum(axis=1)",
    )
    for cell, opening in [
        (
            next(c for c in notebook.cells if c.cell_type == "code"),
            "from google.colab import drive",
        ),
        (notebook.cells[cell_defining(notebook, "majority_vote")], "n = int(input())"),
    ]:
        cell.source = f"{opening}\n{cell.source}"
    notebook.cells.insert(cell_defining(notebook, "error_rate"), new_code_cell("exit()"))
    notebook.cells += map(
        new_code_cell,
        [
            "import os\nos.chdir('..')",
            "error_rate = error_rate(np.ones(2), np.ones(2))",
            "os._exit(1)",
        ],
    )
    return notebook
