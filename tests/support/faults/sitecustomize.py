"""Faults for any Python process that has this folder on its path, chosen by an article's name.

The product has no test hooks. These strike at the moment that it opens the file.
With FAULT_STAGES set, those of `stage_faults` strike too.
"""

import errno
import os
import re
import signal
import sys
import time

_DELAY = float(os.environ.get("FAULT_DELAY", "0"))


def _is_first_time(path):
    marker = f"{path}.struck"
    if os.path.exists(marker):
        return False
    os.mkdir(marker)
    return True


def _strike(event, arguments):
    if event == "os.scandir" and "lost+found" in str(arguments[0]):  # root may read any folder
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    if event != "open" or not isinstance(path := arguments[0], str) or not path.endswith(".json"):
        return
    name = os.path.basename(path)
    if "poison" in name or ("crash-once" in name and _is_first_time(path)):
        os.kill(os.getpid(), signal.SIGKILL)
    elif "kills-host" in name:
        os.kill(os.getppid(), signal.SIGKILL)
        os._exit(1)
    elif "hangs" in name:
        time.sleep(3600)
    elif "spins" in name:
        re.match(r"(a+)+$", "a" * 80 + "b")  # C code that never lets another thread run
    elif "bad-disk" in name or ("flaky" in name and _is_first_time(path)):
        raise OSError(errno.EIO, os.strerror(errno.EIO))
    elif _DELAY and name[:4].isdigit():
        time.sleep(_DELAY)


sys.addaudithook(_strike)

if "FAULT_START" in os.environ and "article_md.engine.worker" in " ".join(sys.orig_argv):
    os.mkdir(os.environ["FAULT_START"])
    time.sleep(3600)

if "FAULT_STAGES" in os.environ:
    import stage_faults

    stage_faults.install()
