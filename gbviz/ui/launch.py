"""The script that `gbviz app` gives to Streamlit. Its theme is in .streamlit beside it."""

from gbviz.ui.shell import main

if __name__ == "__main__":
    main()
