"""The ranx and pyFLAGR half of lists_speed.py, which runs it in their own environment."""

import json
import sys
from functools import partial
from pathlib import Path

import pandas as pd
from pyflagr.Linear import BordaCount
from ranx import Run, fuse
from timing import best


def parse(frame):
    return [Run.from_df(rows, "topic", "doc", "score") for _, rows in frame.groupby("run")]


def fuse_frame(frame, method):
    return fuse(parse(frame), norm=None, method=method)


def main():
    file = Path(sys.argv[1])
    frame = pd.read_csv(file, dtype={"topic": object, "doc": object, "score": float})
    runs = parse(frame)
    found = {"best rrf score": max(fuse(runs, norm=None, method="rrf")["q0"].values())}
    fuse(parse(frame[frame["score"] <= 3]), norm=None, method="bordafuse")  # Compiles it.
    for name, method in {"borda": "bordafuse", "rrf": "rrf"}.items():
        found[f"ranx {name}"] = best(partial(fuse, runs, norm=None, method=method))
        found[f"ranx {name} from a frame"] = best(partial(fuse_frame, frame, method))
    theirs = file.with_name("flagr.csv")
    frame.insert(3, "rank", frame.groupby(["topic", "run"]).cumcount() + 1)
    frame.assign(dataset="runs").to_csv(theirs, index=False, header=False)
    borda = partial(BordaCount().aggregate, out_dir=str(file.parent))
    assert len(borda(input_file=str(theirs))[0]) == len(frame.drop_duplicates(["topic", "doc"]))
    found["pyflagr from a file"] = best(partial(borda, input_file=str(theirs)))
    found["pyflagr from a frame"] = best(partial(borda, input_df=frame.assign(dataset="runs")))
    print(json.dumps(found))


if __name__ == "__main__":
    main()
