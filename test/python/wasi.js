// Runs a WASI program that may use the files of the current folder.
const fs = require("fs");
const { WASI } = require("wasi");

const wasi = new WASI({ version: "preview1", preopens: { ".": "." }, returnOnExit: true });
const code = new WebAssembly.Module(fs.readFileSync(process.argv[2]));
const imports = { wasi_snapshot_preview1: wasi.wasiImport };
process.exitCode = wasi.start(new WebAssembly.Instance(code, imports));
