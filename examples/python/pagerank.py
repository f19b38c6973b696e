"""Prints the vertices of an edge list with the highest PageRank, and plots them.

mpirun -n 4 python pagerank.py links.csv --names --plot=top.png
"""

import argparse
import sys

import numpy as np

import garray


def plot(labels: list[str], scores: list[float], path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(layout="constrained")
    axes = figure.subplots()
    axes.barh(range(len(labels)), scores)
    axes.set_yticks(range(len(labels)), labels, parse_math=False)  # A name may hold a "$".
    axes.invert_yaxis()
    axes.set_xlabel("PageRank")
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("file", help="a CSV file of edges, or another graph file")
    parser.add_argument("--names", action="store_true", help="the vertices are text")
    parser.add_argument("--top", type=int, default=10, help="how many vertices to show")
    parser.add_argument("--plot", metavar="IMAGE", help="where to save a bar chart")
    options = parser.parse_args()
    if options.top < 1:
        parser.error("--top is at least 1")

    team = garray.world()
    try:
        graph = garray.read_graph(options.file, names=options.names, weighted=False)
    except (OSError, ValueError) as error:
        sys.exit(str(error))
    scores = graph.pagerank(tolerance=1e-9)

    # Each rank offers its best, so no rank needs all the scores.
    own = np.argsort(-scores.local, kind="stable")[: options.top]
    offers = team.allgather(list(zip(-scores.local[own], graph.ids.local[own], strict=True)))
    if team.rank > 0:
        return
    best = sorted(offer for some in offers for offer in some)[: options.top]
    values, ids = [-float(score) for score, _ in best], [int(each) for _, each in best]
    labels = graph.names(ids) if graph.named else list(map(str, ids))
    print(graph)
    for value, label in zip(values, labels, strict=True):
        print(f"{value:.6f} {label}")
    if options.plot:
        plot(labels, values, options.plot)


if __name__ == "__main__":
    main()
