"""Input to paint when the round changes: the player beside `st.slider` with `st.plotly_chart`."""

from collections.abc import Iterator
from itertools import product
from statistics import median

from benchmarks.paint import click_to_paint, serve_plain, streamlit_track
from benchmarks.timing import print_table
from tests.serving import LAPTOP, chromium, serve, settle

SHARES = (0.1, 0.8, 0.3, 0.9, 0.2, 0.7, 0.4, 0.6, 0.15)


def rows() -> Iterator[list[str]]:
    with serve() as app, serve_plain() as plain, chromium() as browser:
        for data, points in product(("sine", "moons"), (50, 2000)):
            ours, peer = (browser.new_page(viewport=LAPTOP) for _ in range(2))
            ours.goto(f"{app.url}/?data={data}&round=50&rows={round(0.7 * points)}")
            settle(ours)
            peer.goto(f"{plain.url}/?points={points}")
            peer.wait_for_selector(".gtitle")
            peer.wait_for_timeout(2000)
            control = ours.get_by_role("slider", name="Round", exact=True)
            times = [
                (
                    click_to_paint(ours, control, share, ".gbviz-title"),
                    click_to_paint(peer, streamlit_track(peer, "plain"), share, ".gtitle"),
                )
                for share in SHARES
            ]
            own, other = map(median, zip(*times, strict=True))
            yield [data, f"{points:,}", f"{own:.0f} ms", f"{other:.0f} ms", f"{own / other:.2f}×"]
            ours.close()
            peer.close()


if __name__ == "__main__":
    print_table(["Data", "Points", "Player", "st.slider", "Ratio"], rows())
