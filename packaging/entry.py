"""Where both of the bundle's executables start."""

import multiprocessing

if __name__ == "__main__":
    multiprocessing.freeze_support()  # The background processes start here too.
    from sigcap.cli.main import main

    main()
