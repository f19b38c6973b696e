"""A relocatable archive of headers, one static library and the files that describe them."""

_VERSION = "0.1.0"

def _own_files(targets):
    """The headers and the static libraries of this repository that `targets` consist of."""
    files = {}
    for target in targets:
        info = target[CcInfo]
        candidates = [file for file in info.compilation_context.headers.to_list() if file.extension == "h"]
        for linker_input in info.linking_context.linker_inputs.to_list():
            candidates += [library.static_library or library.pic_static_library for library in linker_input.libraries]
        files.update({file: None for file in candidates if file and file.short_path.startswith("garray/")})
    return files

def _garray_package_impl(ctx):
    without = _own_files(ctx.attr.without)
    own = [file for file in _own_files(ctx.attr.libraries) if file not in without]
    headers = [file.path for file in own if file.extension == "h"]
    archive = ctx.actions.declare_file(ctx.label.name + ".tar")
    root = archive.path + ".root"
    script = ["set -e", "root=" + root, "trap 'rm -rf $root' EXIT", "mkdir -p $root/include $root/lib"]
    script.append("cp -L --parents {} $root/include".format(" ".join(headers)))
    script += ["ar -M <<END", "CREATE {}/lib/lib{}.a".format(root, ctx.label.name)]
    script += ["ADDLIB " + file.path for file in own if file.extension == "a"]
    script += ["SAVE", "END"]
    fill = "-e s/@VERSION@/{}/ -e \"s/@MODULE@/$(cat {})/\"".format(_VERSION, ctx.file.module.path)
    for target, folder in ctx.attr.files.items():
        file = target.files.to_list()[0]
        script.append("mkdir -p $root/{0} && cp -L {1} $root/{0}".format(folder, file.path))
        if file.is_source:
            script.append("sed -i {} $root/{}/{}".format(fill, folder, file.basename))
    script.append("chmod -R u=rwX,go=rX $root && chmod a-x $root/lib/*.a")
    script.append("(cd $root && find . -type f -printf '%P\\n' | sort | tar -c --mtime=now -T -) >" + archive.path)
    ctx.actions.run_shell(
        inputs = own + ctx.files.files + ctx.files.module,
        outputs = [archive],
        command = "\n".join(script),
        use_default_shell_env = True,
    )
    return [DefaultInfo(files = depset([archive]))]

garray_package = rule(
    implementation = _garray_package_impl,
    attrs = {
        "files": attr.label_keyed_string_dict(allow_files = True, doc = "From a file to its folder."),
        "libraries": attr.label_list(providers = [CcInfo], doc = "Merged, with what they depend on."),
        "module": attr.label(allow_single_file = True, mandatory = True, doc = "Holds what @MODULE@ stands for."),
        "without": attr.label_list(providers = [CcInfo], doc = "What another package holds."),
    },
)
