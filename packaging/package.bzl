"""A relocatable archive of a library, static and shared, its headers and the files that describe it."""

load(":merged_library.bzl", "MergedInfo", "VERSION")

def _garray_package_impl(ctx):
    library = ctx.attr.library[MergedInfo]
    archive = ctx.actions.declare_file(ctx.label.name + ".tar")
    root = archive.path + ".root"
    script = ["set -e", "root=" + root, "trap 'rm -rf $root' EXIT", "mkdir -p $root/include $root/lib/pkgconfig"]
    script.append("xargs cp -L --parents -t $root/include <" + library.header_list.path)
    script.append("cp -L {} $root/lib".format(library.shared.path))
    script += ["ar -M <<END", "CREATE {}/lib/lib{}.a".format(root, library.name)]
    script += ["ADDLIB " + file.path for file in library.archives]
    script += ["SAVE", "END"]

    fill = "-e s/@VERSION@/{}/ -e \"s/@MODULE@/$(cat {})/\"".format(VERSION, ctx.file.module.path)
    if library.bases:
        fill += " -e s/@BASE@/{}/".format(library.bases[0].name)
    for suffix, link in {
        "": "-l" + library.name,
        "-shared": "-l{}-{} -Wl,-rpath,${{prefix}}/lib".format(library.name, VERSION),
    }.items():
        script.append("sed {} -e s/@SUFFIX@/{}/ -e 's|@LINK@|{}|' {} >$root/lib/pkgconfig/{}.pc".format(
            fill,
            suffix,
            link,
            ctx.file.pkg_config.path,
            library.name + suffix,
        ))
    for target, folder in ctx.attr.files.items():
        file = target.files.to_list()[0]
        script.append("mkdir -p $root/{0} && cp -L {1} $root/{0}".format(folder, file.path))
        if file.is_source:
            script.append("sed -i {} $root/{}/{}".format(fill, folder, file.basename))
    script.append("chmod -R u=rwX,go=rX $root && chmod a-x $root/lib/*.a")
    script.append("(cd $root && find . -type f -printf '%P\\n' | sort | tar -c --mtime=now -T -) >" + archive.path)
    ctx.actions.run_shell(
        inputs = [library.header_list, library.shared, ctx.file.module, ctx.file.pkg_config] +
                 library.archives + library.headers + ctx.files.files,
        outputs = [archive],
        command = "\n".join(script),
        use_default_shell_env = True,
    )
    return [DefaultInfo(files = depset([archive]))]

garray_package = rule(
    implementation = _garray_package_impl,
    attrs = {
        "files": attr.label_keyed_string_dict(allow_files = True, doc = "From a file to its folder."),
        "library": attr.label(providers = [MergedInfo], mandatory = True),
        "module": attr.label(allow_single_file = True, mandatory = True, doc = "Holds what @MODULE@ stands for."),
        "pkg_config": attr.label(
            allow_single_file = True,
            mandatory = True,
            doc = "The template of two modules: the static library's, and with -shared as @SUFFIX@, the other's. " +
                  "@BASE@ stands for the library that this one links to.",
        ),
    },
)
