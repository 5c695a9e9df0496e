"""The peer: one `st.slider` and one `st.plotly_chart`, with nothing to fit.

With `?points=N` it shows two panels of that many points, like the player.
"""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

points = int(st.query_params.get("points", 0))
value = st.slider("Round", 0, 100, 50, key="plain")
x = np.linspace(0, 10, points or 50)
figure = go.Figure(go.Scatter(x=x, y=np.sin(x * value), mode="markers"))
figure.update_layout(title=f"Round {value}")
if points:
    figure.add_scatter(x=x, y=np.sin(x), mode="lines")
    figure.add_scatter(x=x, y=np.cos(x * value), mode="markers", xaxis="x2", yaxis="y2")
    figure.update_layout(
        xaxis={"domain": [0, 0.46]}, xaxis2={"domain": [0.54, 1]}, yaxis2={"anchor": "x2"}
    )
st.plotly_chart(figure)
