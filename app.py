"""The gbviz dashboard: `streamlit run app.py`."""

from gbviz.ui.shell import main

main()
