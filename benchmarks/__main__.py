"""Runs the named benchmarks, or all of them, and prints their figures as Markdown tables."""

import importlib
import os
import pkgutil
import platform
import subprocess
import sys
import tempfile

import benchmarks


def main(names: list[str]) -> None:
    modules = pkgutil.iter_modules(benchmarks.__path__)
    known = [each.name for each in modules if each.name not in ("__main__", "harness")]
    if unknown := set(names) - set(known):
        sys.exit(f"There is no benchmark {unknown.pop()}: choose from {', '.join(known)}.")
    if len(names) != 1:
        print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
        for name in names or known:  # A process each, so that none inherits another's memory.
            subprocess.run([sys.executable, "-m", "benchmarks", name], check=True)
        return
    print(f"\n## {names[0]}\n\n| Work | Measured | Peer | Target |\n|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ["SIGCAP_HOME"] = home
        for figure in importlib.import_module(f"benchmarks.{names[0]}").run():
            print("|", " | ".join(vars(figure).values()), "|", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
