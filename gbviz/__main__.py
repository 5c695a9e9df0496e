"""`python -m gbviz` is the gbviz command."""

from gbviz.cli import main

if __name__ == "__main__":
    main(prog_name="gbviz")
