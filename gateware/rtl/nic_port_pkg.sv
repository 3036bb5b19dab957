// What crosses the core's edge: register accesses, DMA and Ethernet frames. A stream moves an item
// in each cycle where valid and ready are both high; valid never waits for ready, and the item
// holds still until it moves.
package nic_port_pkg;

  // Byte N of a line is bits 8 N and up.
  typedef logic [511:0] line_t;

  // An aligned 8-byte access to the BAR. Longer writes come as several of these, in order, except
  // that an aligned 64-byte write to a doorbell page's push lines comes whole.
  typedef struct packed {
    logic        write;
    logic        whole_line;
    logic [22:0] address;
    line_t       data;  // an 8-byte write is in the low bits
  } mmio_request_t;

  // A read is one beat. A write is a beat for each line that it touches, with all but `last` and
  // `data` the same in each. Bytes sit in the lane of their address; other lanes hold anything.
  //
  // A write stays inside an aligned 256 bytes, and a read inside an aligned 512. A read of no bytes
  // only flushes. The bus keeps writes in order and lets no read pass an earlier write.
  typedef struct packed {
    logic        write;
    logic        notify;  // raise the interrupt once this write is on its way
    logic        last;
    logic [7:0]  tag;     // of a read; not used again until its last completion
    logic [9:0]  length;
    logic [63:0] address;
    line_t       data;
  } dma_request_t;

  // One for each line that a read touches, and one for a flush. Those of one read come in order,
  // and those of different reads in any. The core has room for all, so there is no ready.
  typedef struct packed {
    logic       last;
    logic       error;  // comes with `last`, which may then be early
    logic [7:0] tag;
    logic [2:0] line;   // bits 8 to 6 of its address
    line_t      data;
  } dma_completion_t;

  // An Ethernet frame from the destination address to the end of the payload, with no FCS. The core
  // may pause inside a frame that it sends.
  typedef struct packed {
    logic       last;
    logic       bad;    // with `last`: the frame must not be used
    logic [6:0] bytes;  // 64, or 1 to 64 in the last beat
    line_t      data;
  } frame_beat_t;

  // ---- The direct port, by which logic on the chip starts an operation with no queue and no
  // descriptor. The core takes one request at a time, and gives its verdict before it takes the
  // next. Those that it sends on one channel take effect in order, like a queue's.
  typedef enum logic [1:0] {
    DirectWrite,  // of 1 to 48 bytes
    DirectRead,   // of 1 to 64 bytes
    DirectAtomic,
    DirectFetchingAtomic
  } direct_e;

  typedef struct packed {
    direct_e      kind;
    logic [3:0]   atomic;   // the ABI's operation, plus 8 for 32 bits
    logic [6:0]   length;   // of a write or a read
    // A counted write gives no result. It adds to `stored` in a queue's status, and any error goes
    // there too.
    logic         counted;
    logic [9:0]   queue_id;
    logic [7:0]   epoch;
    logic [7:0]   ticket;   // comes back in the result
    logic [15:0]  domain;
    logic [15:0]  channel;
    logic [31:0]  key;
    logic [63:0]  address;
    logic [383:0] body;     // a write's data, or the ABI's operands
  } direct_request_t;

  // With neither, the request was sent.
  typedef struct packed {
    logic       busy;   // its channel is full: offer it again, or another first
    logic [3:0] error;  // it was refused, and has no result
  } direct_verdict_t;

  // Whoever asks must have room for the result, so there is no ready.
  typedef struct packed {
    logic [7:0] ticket;
    logic [3:0] error;
    line_t      data;  // from lane 0: what was read, or an atomic's old value; then zeros
  } direct_result_t;

endpackage
