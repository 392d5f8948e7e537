"""random_tree make SEED DIRECTORY | describe DIRECTORY

Makes a seeded directory tree with awkward names, modes and links, or prints
one in a form that can be compared.
"""
import hashlib
import os
import random
import stat
import sys

NAME_PARTS = [b"a", b"b c", b".hidden", b"-rf", b"\xff", b"\xfe", b"x\ny",
              b"back\\slash", b"*", b"'\"", b"$(id)", "Ж".encode(), b"record",
              b"job.json", b"receipt", b"\t", b"%p", b"L" * 110]


def make_tree(generator, directory, depth):
    os.mkdir(directory)
    files = []
    for index in range(generator.randint(2, 5)):
        name = b"".join(generator.sample(NAME_PARTS, generator.randint(1, 2)))
        path = os.path.join(directory, name)
        kind = generator.random()
        if os.path.lexists(path):
            continue
        if (index == 0 and depth < 7) or (kind < 0.1 and depth < 4):
            make_tree(generator, path, depth + 1)
        elif kind < 0.2:
            os.mkdir(path)
        elif kind < 0.35 and files:
            os.symlink(generator.choice(files), path)
        else:
            size = generator.choice([0, 1, 512, 513, 70000])
            with open(path, "wb") as file:
                file.write(bytes([generator.getrandbits(8)]) * size)
            os.chmod(path, generator.choice([0o600, 0o640, 0o755, 0o444]))
            if kind > 0.8:
                os.utime(path, (1e9, 1e9))
            files.append(name)


def describe_tree(directory, prefix):
    for name in sorted(os.listdir(directory)):
        path = os.path.join(directory, name)
        if os.path.isdir(path):
            print(prefix + name, "directory")
            describe_tree(path, prefix + name + b"/")
            continue
        with open(path, "rb") as file:
            print(prefix + name, oct(stat.S_IMODE(os.stat(path).st_mode)),
                  hashlib.sha1(file.read()).hexdigest())


if sys.argv[1] == "make":
    make_tree(random.Random(sys.argv[2]), os.fsencode(sys.argv[3]), 0)
else:
    describe_tree(os.fsencode(sys.argv[2]), b"")
