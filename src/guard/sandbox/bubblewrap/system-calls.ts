// A seccomp filter against the parts of the kernel that no build or test needs.
// Debuggers, profilers and nested sandboxes keep working. Without io_uring, programs fall back to plain calls.
import { constants } from "node:os";

interface Architecture {
  audit: number;
  ioctl: number;
  socket: number;
  /**
   * init_module, finit_module, delete_module, kexec_load, add_key, request_key, keyctl, open_by_handle_at, bpf,
   * userfaultfd and io_uring_setup.
   */
  refused: number[];
}

const X64: Architecture = {
  audit: 0xc000003e,
  ioctl: 16,
  socket: 41,
  refused: [175, 313, 176, 246, 248, 249, 250, 304, 321, 323, 425],
};
const X86: Architecture = {
  audit: 0x40000003,
  ioctl: 54,
  socket: 359,
  refused: [128, 350, 129, 283, 286, 287, 288, 342, 357, 374, 425],
};
const ARM64: Architecture = {
  audit: 0xc00000b7,
  ioctl: 29,
  socket: 198,
  refused: [105, 273, 106, 104, 217, 218, 219, 265, 280, 282, 425],
};
const ARCHITECTURES: Record<string, Architecture[]> = { x64: [X64, X86], arm64: [ARM64] };

/** Offsets in the kernel's `seccomp_data`. */
const FIELD = { call: 0, architecture: 4, firstArgument: 16, secondArgument: 24 };
const OPERATION = { load: 0x20, and: 0x54, jumpIfEqual: 0x15, give: 0x06 };
const ALLOW = 0x7fff0000;
const REFUSE = 0x00050000 | constants.errno.EPERM;
/** The x32 calling convention sets this bit in the number of a call. */
const WITHOUT_X32 = 0xbfffffff;
/** Types into a terminal. */
const TIOCSTI = 0x5412;
/** Reaches the host of a virtual machine, whatever the network namespace. */
const AF_VSOCK = 40;

type Instruction = [operation: number, value: number, skipIfFalse?: number];

/** As bubblewrap's `--seccomp` reads it. Undefined on a processor whose numbers are not known here. */
export function systemCallFilter(processor: string = process.arch): Buffer | undefined {
  const architectures = ARCHITECTURES[processor];
  if (!architectures) return undefined;
  const blocks = architectures.flatMap((one) => when(FIELD.architecture, one.audit, rulesFor(one)));
  const program: Instruction[] = [...blocks, [OPERATION.give, ALLOW]];
  return Buffer.concat(program.map(encode));
}

function rulesFor({ ioctl, socket, refused }: Architecture): Instruction[] {
  const refuse: Instruction[] = [[OPERATION.give, REFUSE]];
  return [
    ...refused.flatMap((call) => when(FIELD.call, call, refuse)),
    ...when(FIELD.call, ioctl, when(FIELD.secondArgument, TIOCSTI, refuse)),
    ...when(FIELD.call, socket, when(FIELD.firstArgument, AF_VSOCK, refuse)),
  ];
}

function when(field: number, value: number, body: Instruction[]): Instruction[] {
  const mask: Instruction[] = field === FIELD.call ? [[OPERATION.and, WITHOUT_X32]] : [];
  return [[OPERATION.load, field], ...mask, [OPERATION.jumpIfEqual, value, body.length], ...body];
}

function encode([operation, value, skipIfFalse = 0]: Instruction): Buffer {
  const bytes = Buffer.alloc(8);
  bytes.writeUInt16LE(operation, 0);
  bytes.writeUInt8(skipIfFalse, 3);
  bytes.writeUInt32LE(value, 4);
  return bytes;
}
