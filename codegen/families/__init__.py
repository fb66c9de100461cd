"""One module for each kernel family. Each names its template and its tables in a `FAMILY`."""
