package(default_visibility = ["//:__subpackages__"])

exports_files([
    "check-boundary",
    "check-headers",
    "mpi-test",
    "mpirun",
    "mpirun-hosts",
])

# What a test needs as data to start MPI jobs.
filegroup(
    name = "launchers",
    srcs = [
        "mpi-test",
        "mpirun",
        "mpirun-hosts",
    ],
)
