#!/usr/bin/env python3
"""Turns the blocks of code in the manual into two programs: extract.py OUT.c OUT.cc PAGE...

A block of C++ with a function Main is a program, which `cxx_blocks PAGE.md:NUMBER` runs, counting
that page's programs from 1. Any other block is the body of a function that returns a status, and
may use the names of context.h. The blocks of C make up one program.
"""

import re
import sys
from pathlib import Path

BLOCK = re.compile(r"^```(cpp|c)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
INCLUDE = re.compile(r"^#include.*$", re.MULTILINE)


def main(c_path: str, cxx_path: str, *pages: str) -> None:
    c_code, includes, cxx_code, programs = "", ['#include "tests/docs/context.h"'], "", ""
    for page in map(Path, pages):
        text, count = page.read_text(encoding="utf-8"), 0
        for match in BLOCK.finditer(text):
            line = text.count("\n", 0, match.start(2)) + 1
            code = f'#line {line} "{page}"\n{match[2]}'
            if match[1] == "c":
                c_code += code
                continue
            includes += INCLUDE.findall(code)
            code = INCLUDE.sub("", code)
            space = f"block{len(cxx_code)}"
            if "absl::Status Main(" in code:
                count += 1
                programs += f'{{"{page.name}:{count}", {space}::Main}},\n'
                cxx_code += f"namespace {space} {{\n{code}}}\n"
            else:
                body = f"absl::Status Body() {{\n{code}return {{}}; }}"
                cxx_code += f"struct {space} : Context {{ {body} }};\n"
    cxx_code += (
        "int main(int argc, char** argv) {\n"
        f"const std::map<std::string, absl::Status (*)(garray::Team&)> programs = {{{programs}}};\n"
        "return garray::Run(argc, argv, programs.at(argv[1])); }\n"
    )
    Path(c_path).write_text(c_code, encoding="utf-8")
    Path(cxx_path).write_text("\n".join(includes) + "\n" + cxx_code, encoding="utf-8")


main(*sys.argv[1:])
