#!/usr/bin/env node
// CommonJS, because these must be set before the first ES module is loaded.

// Host names are resolved on this pool. With its default of four threads, two slow names would stall the rest.
process.env.UV_THREADPOOL_SIZE ??= "64";
// Turns off graphql-js's development checks.
process.env.NODE_ENV ??= "production";

void import("./main.js");
