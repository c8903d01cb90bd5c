// A translation unit with nothing of its own, for checks that only run the compiler.
