"""Merges garray's packages into one shared library, and finds what an installation needs with it."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain")

VERSION = "0.2.0"

MergedInfo = provider(
    "The contents of a library of an installation.",
    fields = {
        "archives": "The static libraries that it consists of.",
        "bases": "The MergedInfo of each library that it links to.",
        "header_list": "A file that names its public headers, and all of garray's that they include.",
        "headers": "The headers of its packages, and of those that they depend on.",
        "name": "As in libNAME.a.",
        "shared": "The shared library.",
    },
)

def _list_headers(ctx, toolchain, public, headers):
    """Returns MergedInfo's `header_list`, and a version script for the linker.

    C++ code has garray's internals compiled in from those headers. So the script marks the C++
    symbols with a digest of them, and the loader refuses code that was compiled with others.
    """
    header_list = ctx.actions.declare_file(ctx.label.name + ".headers")
    script = ctx.actions.declare_file(ctx.label.name + ".lds")
    ctx.actions.run_shell(
        inputs = depset(headers, transitive = [toolchain.all_files]),
        outputs = [header_list, script],
        arguments = [toolchain.compiler_executable, ctx.label.workspace_root or ".", header_list.path, script.path] +
                    [file.path for file in public],
        command = """
            set -eo pipefail
            "$1" -x c++ -MM -MG -nostdinc -iquote "$2" "${@:5}" | tr ' ' '\\n' |
              grep -E "^($2/)?garray/" | LC_ALL=C sort -u >"$3"
            digest=$(xargs cat <"$3" | sha256sum | cut -c 1-12)
            echo "GARRAY_C { global: garray_*; __garray_MOD_*; };" >"$4"
            echo "GARRAY_HEADERS_$digest { global: *6garray*; local: *; };" >>"$4"
        """,
        use_default_shell_env = True,
    )
    return header_list, script

def _merged_library_impl(ctx):
    merged = cc_common.merge_cc_infos(cc_infos = [target[CcInfo] for target in ctx.attr.packages])
    repository = ctx.label.workspace_name
    inputs = merged.linking_context.linker_inputs.to_list()
    foreign = cc_common.create_linking_context(
        linker_inputs = depset([input for input in inputs if input.owner.workspace_name != repository]),
    )
    archives = [
        library.pic_static_library or library.static_library
        for input in inputs
        if input.owner.workspace_name == repository
        for library in input.libraries
    ]
    headers = [
        file
        for file in merged.compilation_context.headers.to_list()
        if file.owner.workspace_name == repository and file.extension == "h"
    ]
    public = [file for file in headers if "/internal/" not in file.short_path]
    bases = [ctx.attr.base[MergedInfo]] + ctx.attr.base[MergedInfo].bases if ctx.attr.base else []
    for base in bases:
        archives = [file for file in archives if file not in base.archives]
    needed = [base.shared for base in bases]

    toolchain = find_cpp_toolchain(ctx)
    features = cc_common.configure_features(
        ctx = ctx,
        cc_toolchain = toolchain,
        requested_features = ctx.features,
        unsupported_features = ctx.disabled_features,
    )
    header_list, script = _list_headers(ctx, toolchain, public, headers)

    # With the version before ".so", and no libgarray.so, -lgarray still means the static library.
    name = "{}-{}".format(ctx.attr.library, VERSION)
    whole = cc_common.create_linker_input(owner = ctx.label, libraries = depset([
        cc_common.create_library_to_link(
            actions = ctx.actions,
            feature_configuration = features,
            cc_toolchain = toolchain,
            pic_static_library = archive,
            alwayslink = True,
        )
        for archive in archives
    ]))
    linked = cc_common.link(
        name = name,
        actions = ctx.actions,
        feature_configuration = features,
        cc_toolchain = toolchain,
        output_type = "dynamic_library",
        linking_contexts = [cc_common.create_linking_context(linker_inputs = depset([whole])), foreign],
        additional_inputs = needed + [script],
        user_link_flags = [file.path for file in needed] + [
            "-Wl,-soname,lib{}.so".format(name),
            "-Wl,-rpath,$ORIGIN",
            "-Wl,--version-script," + script.path,
            "-Wl,-Bsymbolic-functions",  # Its calls to itself are direct.
            "-Wl,-z,nodelete",  # MPI_Finalize calls into it, perhaps after a dlclose.
        ],
    ).library_to_link
    shared = linked.resolved_symlink_dynamic_library or linked.dynamic_library

    library = cc_common.create_linker_input(owner = ctx.label, libraries = depset([
        cc_common.create_library_to_link(
            actions = ctx.actions,
            feature_configuration = features,
            cc_toolchain = toolchain,
            dynamic_library = shared,
        ),
    ]))
    own = CcInfo(
        compilation_context = merged.compilation_context,
        linking_context = cc_common.create_linking_context(
            linker_inputs = depset([library], transitive = [foreign.linker_inputs]),
        ),
    )
    return [
        DefaultInfo(files = depset([shared])),
        cc_common.merge_cc_infos(cc_infos = [own] + ([ctx.attr.base[CcInfo]] if ctx.attr.base else [])),
        MergedInfo(
            archives = archives,
            bases = bases,
            header_list = header_list,
            headers = headers,
            name = ctx.attr.library,
            shared = shared,
        ),
    ]

merged_library = rule(
    doc = "A shared library, which a cc_binary or cc_library may have among its `deps`.",
    implementation = _merged_library_impl,
    attrs = {
        "base": attr.label(providers = [MergedInfo], doc = "A library to link to, whose packages are left out."),
        "library": attr.string(mandatory = True, doc = "The file is libLIBRARY-VERSION.so."),
        "packages": attr.label_list(providers = [CcInfo], doc = "Merged, with those that they depend on."),
        "_cc_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain"),
    },
    fragments = ["cpp"],
    toolchains = ["@bazel_tools//tools/cpp:toolchain_type"],
)
