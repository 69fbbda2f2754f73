//! Test runners and linters: which shell lines start one, and what its output says.
