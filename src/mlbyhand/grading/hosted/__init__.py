"""Grade one submission from inside another system: Gradescope, otter or nbgrader."""
