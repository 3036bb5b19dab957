// The streams of the UltraScale+ integrated block for PCI Express, at 512 bits in its dword-aligned
// mode, and the items that pass between the shell's modules. Fields are listed from the top bit.
package pcie_pkg;
  import nic_port_pkg::*;

  // Requester request (RQ): our reads and writes of host memory. Not straddled.
  typedef struct packed {
    logic [63:0] parity;
    logic [5:0]  second_sequence;
    logic [5:0]  sequence_number;
    logic [24:0] hints;
    logic [3:0]  second_end_dword;
    logic [3:0]  end_dword;
    logic [1:0]  ends;
    logic [3:0]  start_quarters;
    logic [1:0]  starts;
    logic [3:0]  address_offsets;
    logic [7:0]  last_enables;
    logic [7:0]  first_enables;
  } rq_user_t;

  typedef struct packed {
    logic        last;
    logic [15:0] keep;
    rq_user_t    user;
    line_t       data;
  } rq_beat_t;

  // Requester completion (RC): the host's answers. Up to four start in one beat.
  typedef struct packed {
    logic [63:0]     parity;
    logic            discontinue;
    logic [15:0]     end_dwords;
    logic [3:0]      ends;
    logic [3:0][1:0] start_quarters;
    logic [3:0]      starts;
    logic [63:0]     byte_enables;
  } rc_user_t;

  typedef struct packed {
    rc_user_t user;
    line_t    data;
  } rc_beat_t;

  // Completer request (CQ): the host's accesses to the BAR. Not straddled.
  typedef struct packed {
    logic [85:0] hints_and_parity;
    logic        discontinue;
    logic [15:0] framing;
    logic [63:0] byte_enables;
    logic [7:0]  last_enables;
    logic [7:0]  first_enables;
  } cq_user_t;

  typedef struct packed {
    logic     last;
    cq_user_t user;
    line_t    data;
  } cq_beat_t;

  // Completer completion (CC): our answers. Not straddled.
  typedef struct packed {
    logic [63:0] parity;
    logic        discontinue;
    logic [3:0]  second_end_dword;
    logic [3:0]  end_dword;
    logic [1:0]  ends;
    logic [3:0]  start_quarters;
    logic [1:0]  starts;
  } cc_user_t;

  typedef struct packed {
    logic        last;
    logic [15:0] keep;
    cc_user_t    user;
    line_t       data;
  } cc_beat_t;

  // The block reports each request, up to two a cycle, once no later completion can pass it.
  typedef struct packed {
    logic       valid;
    logic [5:0] sequence_number;
  } rq_report_t;

  // The block's cfg_* outputs, for function 0.
  typedef struct packed {
    logic       bus_master;
    logic       msix_enabled;
    logic       msix_masked;
    logic [1:0] max_payload;  // 128 bytes times two to this power
    logic [2:0] max_read;     // likewise
  } block_status_t;

  // The first four dwords of a request, on RQ and on CQ.
  typedef struct packed {
    logic        force_ecrc;
    logic [2:0]  attributes;
    logic [2:0]  traffic_class;
    logic [16:0] target;
    logic [7:0]  tag;
    logic [15:0] requester;
    logic        poisoned;
    logic [3:0]  request_type;
    logic [10:0] dwords;
    logic [63:2] address;
    logic [1:0]  address_type;
  } request_descriptor_t;

  localparam logic [3:0] MemoryRead = 4'b0000;
  localparam logic [3:0] MemoryWrite = 4'b0001;
  localparam logic [3:0] LockedRead = 4'b0111;
  localparam logic [3:0] FirstMessageType = 4'b1100;

  // The first three dwords of a completion from the host.
  typedef struct packed {
    logic [23:0] completer_and_class;
    logic [7:0]  tag;
    logic [20:0] requester_and_status;
    logic [10:0] dwords;
    logic        reserved;
    logic        request_completed;
    logic        locked;
    logic [12:0] bytes_left;
    logic [3:0]  error_code;
    logic [11:0] address;
  } rc_descriptor_t;

  // Codes up to this one are the host's own word. Higher ones are the block's, as is a time-out.
  localparam logic [3:0] ErrorBadStatus = 4'b0010;
  localparam logic [3:0] ErrorUnknownTag = 4'b0110;

  // The first three dwords of a completion to the host.
  typedef struct packed {
    logic        force_ecrc;
    logic [2:0]  attributes;
    logic [2:0]  traffic_class;
    logic [16:0] completer;  // zero: the block fills in its own number
    logic [7:0]  tag;
    logic [15:0] requester;
    logic [1:0]  poisoned;
    logic [2:0]  status;
    logic [10:0] dwords;
    logic [1:0]  reserved_2;
    logic        locked;
    logic [12:0] bytes_left;
    logic [5:0]  reserved_1;
    logic [1:0]  address_type;
    logic        reserved_0;
    logic [6:0]  address;
  } cc_descriptor_t;

  localparam logic [2:0] StatusUnsupported = 3'b001;

  // Where the MSI-X capability says that its structures are in the BAR.
  localparam logic [22:0] MsixTable = 23'h10000;
  localparam logic [22:0] MsixPending = 23'h11000;

  // The shell's own tags, which stand for the core's on the bus.
  localparam int unsigned Tags = 128;
  typedef logic [$clog2(Tags)-1:0] tag_t;

  typedef enum logic [1:0] {
    KindRead,
    KindWrite,
    KindInterrupt,
    KindFence  // sends nothing: it marks a place among the writes
  } kind_e;

  // One packet for RQ, within the negotiated sizes.
  typedef struct packed {
    kind_e       kind;
    logic [31:0] detail;  // a read's tag, or an interrupt's data
    logic [9:0]  length;
    logic [63:0] address;
  } packet_t;

  // A read by the core, or what is left of it.
  typedef struct packed {
    logic [7:0]  tag;
    logic [9:0]  length;
    logic [63:0] address;
  } read_t;

  // What a tag on the bus stands for.
  typedef struct packed {
    logic [3:0] lines;  // reserved in the block's completion buffer
    read_t      rest;   // to be asked for afterwards, unless its length is 0
  } tag_record_t;

  // One line of a completion, or the news that none will come.
  typedef struct packed {
    logic       error;
    logic       closes;  // the host will send no more under the tag
    tag_t       tag;
    logic [2:0] line;
  } arrival_t;

  // The BARs, each of 64 bits, by the number that the block gives in a request's `target`.
  localparam logic [2:0] RegisterBar = 3'd0;
  localparam logic [2:0] WindowBar = 3'd4;  // and card memory has 2

  // An aligned 8 bytes of card memory or of the windows.
  typedef struct packed {
    logic        write;
    logic        to_windows;
    logic [39:3] address;  // in its BAR
    logic [7:0]  strobes;  // of a write
    logic [63:0] data;
  } aperture_access_t;

  // A step of a request by the host.
  typedef struct packed {
    logic        needs_answer;  // then `data` starts with the request's descriptor
    logic        whole_line;
    logic [1:0]  halves;        // the dwords of an 8-byte write that are written in full
    logic [3:0]  first_enables;
    logic [3:0]  last_enables;
    logic [2:0]  bar;
    logic [7:0]  strobes;       // the bytes that it writes, outside the first BAR
    logic [39:3] address;
  } access_t;

  // Rings hold 32 lines. Their pointers have one more bit, to tell full from empty.
  typedef logic [5:0] ring_line_t;
  typedef logic [8:0] ring_dword_t;

  // How many lines `length` bytes touch. A read of nothing is answered with one.
  function automatic logic [3:0] lines_touched(logic [5:0] offset, logic [9:0] length);
    return length == 0 ? 4'd1 : 4'((10'(offset) + length + 10'd63) >> 6);
  endfunction

  // A request's `target` holds its BAR's number and log2 of that BAR's size.
  /* verilator lint_off UNUSEDSIGNAL */
  function automatic logic [2:0] bar_of(request_descriptor_t request);
    return request.target[10:8];
  endfunction

  function automatic logic [39:2] offset_of(request_descriptor_t request);
    logic [39:0] mask = ~(40'hff_ffff_ffff << request.target[16:11]);
    return request.address[39:2] & mask[39:2];
  endfunction
  /* verilator lint_on UNUSEDSIGNAL */

  // The `keep` of a beat that ends with this dword.
  function automatic logic [15:0] keep_through(logic [3:0] dword);
    logic [15:0] keep;
    for (int i = 0; i < 16; i++) keep[i] = 4'(i) <= dword;
    return keep;
  endfunction

endpackage
