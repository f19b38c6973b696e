"""How a job starts and ends, and what goes on while a rank waits or computes."""

import pytest

MPI4PY = {
    "alone": "",
    "first": "from mpi4py import MPI",
    "last": "garray.world(); from mpi4py import MPI",
}
everywhere = pytest.mark.parametrize("hosts", [False, True], ids=["node", "hosts"])


@pytest.mark.parametrize("order", MPI4PY)
@pytest.mark.parametrize(("failure", "status"), [("1 / 0", 1), ("sys.exit(3)", 3)])
def test_one_ranks_failure_ends_the_job(job, order, failure, status):
    code = f"""
        if garray.world().rank == 1:
            {failure}
        time.sleep(100)
    """
    result = job(code, MPI4PY[order])
    assert result.returncode == status
    assert ("line 4" in result.stdout and "ZeroDivisionError" in result.stdout) == (status == 1)


@pytest.mark.parametrize("order", MPI4PY)
def test_a_finished_rank_serves_the_others(job, order):
    code = """
        array, table = garray.full(2, 7), garray.Map(int, int)
        try:
            sys.exit(5)
        except SystemExit:
            pass
        if "MPI" in globals():
            assert MPI.COMM_WORLD.allreduce(1) == garray.Team(MPI.COMM_WORLD).size == 2
        if garray.world().rank == 1:
            sys.exit(0)
        time.sleep(0.5)
        table[range(5000)] = 1
        print("read", array[1], table[range(5000)].sum())
    """
    result = job(code, MPI4PY[order], hosts=True)
    assert (result.returncode, result.stdout) == (0, "read 7 5000\n")


@pytest.mark.parametrize("order", ["alone", "first"])
def test_a_rank_that_is_busy_in_numpy_answers(job, order):
    code = """
        flag = garray.Array(2, int)
        if garray.world().rank == 1:
            view = flag.local
            while view[0] == 0:
                np.sort(np.random.random(10**5))
            print("seen")
        else:
            flag[1] = 1
    """
    result = job(code, MPI4PY[order], hosts=True)
    assert (result.returncode, result.stdout) == (0, "seen\n")


@everywhere
@pytest.mark.parametrize(
    "wait",
    ["team.sync()", "array.wait_until(1, 1)", "locks[0].__enter__()", "array.update_ghosts()"],
)
def test_ctrl_c_interrupts_a_wait(job, hosts, wait):
    code = f"""
        team, array, locks = garray.world(), garray.Array(2, int, ghosts=1), garray.Locks()
        if team.rank == 1:
            locks[0].__enter__()
        team.sync()
        if team.rank == 0:
            # The timer's thread runs only if the wait has let go of the GIL.
            threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
            try:
                {wait}
            except KeyboardInterrupt:
                print("interrupted")
            try:
                team.sync()
            except RuntimeError as error:
                print(error)
            array.accumulate(1, 1)
        while array.load(1) == 0:
            time.sleep(0.01)
    """
    result = job(code, hosts=hosts)
    assert result.returncode == 0
    assert result.stdout.startswith("interrupted\na wait of this rank was interrupted")


@everywhere
def test_the_job_ends_after_the_others_pass_an_interrupted_sync(job, hosts):
    code = """
        team, array = garray.world(), garray.Array(2, int)
        if team.rank == 0:
            threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
            try:
                team.sync()
            except KeyboardInterrupt:
                array.accumulate(1, 1)
        else:
            array.wait_until(1, 1)
            team.sync()
    """
    assert job(code, hosts=hosts).returncode == 0


def test_an_interrupted_read_keeps_its_buffer(job):
    code = """
        team, array = garray.world(), garray.full(2**21, 7)
        owner = team.broadcast(os.getpid(), 1)
        if team.rank == 0:
            os.kill(owner, signal.SIGSTOP)
            time.sleep(0.1)
            threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
            try:
                array[2**20 :]
            except KeyboardInterrupt:
                litter = [np.zeros(2**20, int) for _ in range(4)]
            os.kill(owner, signal.SIGCONT)
            array.flush()
            print(sum(each.sum() for each in litter), array[-1])
    """
    result = job(code, hosts=True)
    assert (result.returncode, result.stdout) == (0, "0 7\n")


def test_an_uncaught_ctrl_c_ends_the_job(job):
    code = """
        if garray.world().rank == 1:
            time.sleep(100)
        threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
        garray.world().sync()
    """
    result = job(code)
    assert result.returncode == 130
    assert "KeyboardInterrupt" in result.stdout


@everywhere
@pytest.mark.parametrize("options", ["", "threads=True"])
def test_threads_call_at_once(job, hosts, options):
    code = f"""
        team = garray.world({options})
        array = garray.Array(4, int)
        def work():
            for i in range(200):
                array.accumulate([i % 4], 1)
                array.get_async(slice(None))
        threads = [threading.Thread(target=work) for _ in range(3)]
        for step in (threading.Thread.start, threading.Thread.join):
            list(map(step, threads))
        assert array.sum() == 1200
    """
    assert job(code, hosts=hosts).returncode == 0


def test_checked_mode_names_the_lines_of_a_race(job):
    code = """
        team = garray.world(check=True)
        array = garray.Array(4, int)
        if team.rank == 0:
            array[1] = 1
        else:
            array[:2]
        team.sync()
    """
    result = job(code)
    assert result.returncode == 1
    assert all(text in result.stdout for text in ("RaceError", "script.py:6", "script.py:8"))


def test_a_forked_child_is_refused_and_ends_quietly(job):
    code = """
        array = garray.ones(4)
        if os.fork() == 0:
            try:
                array[0]
            except RuntimeError as error:
                print(error)
            sys.exit(0)
        assert os.wait()[1] == 0 and array.sum() == 4
    """
    result = job(code)
    assert result.returncode == 0
    assert result.stdout.count("forked from a rank") == 2


@pytest.mark.parametrize("failure", ["exit(1)", "sys.excepthook = print; 1 / 0"])
def test_other_failures_end_the_job_under_mpi4py(job, failure):
    code = f"""
        if garray.world().rank == 1:
            {failure}
        time.sleep(100)
    """
    assert job(code, MPI4PY["first"]).returncode == 1


def test_printing_a_caught_exception_is_no_failure(job):
    code = """
        garray.world()
        try:
            1 / 0
        except ZeroDivisionError:
            sys.excepthook(*sys.exc_info())
    """
    assert job(code).returncode == 0


@everywhere
@pytest.mark.parametrize("call", ["array[[1, 999]]", "array.wait_until(999, 1)"])
def test_a_daemon_thread_may_be_in_a_call_at_the_end(job, hosts, call):
    code = f"""
        array = garray.Array(1000, int)
        def work():
            while True:
                {call}
        threading.Thread(target=work, daemon=True).start()
        time.sleep(0.1)
    """
    result = job(code, hosts=hosts)
    assert (result.returncode, result.stdout) == (0, "")


def test_ctrl_c_interrupts_the_wait_for_another_threads_call(job):
    code = """
        array = garray.Array(1, int)
        threading.Thread(target=array.wait_until, args=(0, 1), daemon=True).start()
        threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            while True:
                array[0]
        except KeyboardInterrupt:
            print("interrupted")
    """
    result = job(code, ranks=1)
    assert (result.returncode, result.stdout) == (0, "interrupted\n")
