workspace(name = "garray")

load("//third_party:stand_ins.bzl", "bazel_stand_ins")

bazel_stand_ins()

load("//third_party:dependencies.bzl", "garray_dependencies", "garray_development_dependencies")

garray_dependencies()

garray_development_dependencies()
