// The core's sizes, and the types that its requester, its responder and its link share.

`ifndef NIC_QUEUES
`define NIC_QUEUES 1024
`endif
`ifndef NIC_CHANNELS
`define NIC_CHANNELS 1024
`endif
`ifndef NIC_REGIONS
`define NIC_REGIONS 4096
`endif
`ifndef NIC_SLOTS
`define NIC_SLOTS 512
`endif
`ifndef NIC_WINDOW
`define NIC_WINDOW 128
`endif

package nic_pkg;
  // A bench of one module uses only some of these.
  /* verilator lint_off UNUSEDPARAM */

  localparam int unsigned Queues = `NIC_QUEUES;
  localparam int unsigned Channels = `NIC_CHANNELS;
  localparam int unsigned Regions = `NIC_REGIONS;
  localparam int unsigned Slots = `NIC_SLOTS;  // packets outstanding on the whole card
  localparam int unsigned Window = `NIC_WINDOW;  // packets outstanding on one channel
  localparam int unsigned Replays = 16;  // results of fetching atomics that a channel keeps
  localparam int unsigned PageCacheLines = 256;  // of eight page-table entries

  localparam int unsigned QueueBits = $clog2(Queues);
  localparam int unsigned ChannelBits = $clog2(Channels);
  localparam int unsigned RegionBits = $clog2(Regions);
  localparam int unsigned WindowBits = $clog2(Window);
  localparam int unsigned ReplayBits = $clog2(Replays);

  // Requests that need an answer draw on a channel's credits. That keeps its fetching atomics
  // within Replays, and bounds what one loss makes the peer read again.
  localparam int unsigned LargeCost = 4;
  localparam int unsigned Credits = LargeCost * Replays;
  localparam int unsigned SmallReadBytes = 256;  // such a read costs 1

  // The first of each client's DMA tags. 8'h90 to 8'h9f are for logic outside the core.
  typedef enum logic [7:0] {
    ClientDescriptors    = 8'h00,
    ClientPutData        = 8'h20,
    ClientReadData       = 8'h40,
    ClientAtomics        = 8'h60,
    ClientFlush          = 8'h80,
    ClientPutPages       = 8'ha0,
    ClientGetPages       = 8'hb0,
    ClientResponderPages = 8'hc0
  } client_e;

  typedef logic [QueueBits-1:0] queue_t;
  typedef logic [ChannelBits-1:0] channel_t;
  typedef logic [$clog2(Slots)-1:0] slot_t;
  typedef logic [$clog2(Credits):0] credit_t;  // a count that wraps
  typedef logic [23:0] psn_t;
  typedef logic [15:0] domain_t;
  typedef logic [15:0] position_t;
  typedef logic [7:0] epoch_t;
  typedef logic [3:0] error_t;
  typedef logic [nic_abi_pkg::AddressBits-1:0] address_t;
  typedef logic [12:0] length_t;  // up to an MTU
  typedef logic [5:0] lane_t;
  typedef logic [63:0] lanes_t;  // a bit for each
  typedef logic [nic_abi_pkg::CounterCount-1:0] events_t;  // a bit for each counter

  // ---- Commands from the host

  // A command reaches every table at once, and owns them for two cycles: in the first they write or
  // read its index, and in the second they show what they read. No stage that holds a table's entry
  // moves while `busy`.
  typedef struct packed {
    logic         busy;
    logic         valid;
    logic         clear;         // after reset: every table takes the record, which is zero
    logic         forget_pages;
    logic [3:0]   command;
    logic [15:0]  index;
    logic [255:0] record;
  } setup_t;

  typedef struct packed {
    logic [47:0] mac;
    logic [31:0] ip;
    logic [3:0]  mtu_order;
    length_t     mtu;
    logic [31:0] tick_cycles;
    logic [15:0] give_up_ticks;
    logic [2:0]  network;
  } settings_t;

  // ---- Memory

  // With no right asked for, a claim is allowed.
  typedef struct packed {
    logic [4:0]  right;
    domain_t     domain;
    logic [31:0] key;
    logic [31:0] length;
    logic [63:0] address;
  } claim_t;

  typedef struct packed {
    logic [4:0]  page_order;  // 0 for a linear region
    logic [57:0] page_table;  // in lines
  } mapping_t;

  typedef struct packed {
    logic     skip;  // split it as usual, but translate nothing
    length_t  length;
    address_t address;
    mapping_t mapping;
  } access_t;

  // The part of an access inside one 4 KiB page.
  typedef struct packed {
    logic        first;
    logic        last;
    logic        fault;
    length_t     length;
    logic [63:0] address;
  } piece_t;

  typedef struct packed {
    logic        fault;  // read nothing, and give as many lines with `error`
    logic [13:0] length;
    logic [63:0] address;
  } read_t;

  typedef struct packed {
    logic [7:0]  tag;
    logic [9:0]  length;
    logic [63:0] address;
  } read_request_t;

  typedef struct packed {
    logic                error;
    nic_port_pkg::line_t data;
  } read_line_t;

  typedef struct packed {
    lane_t   from;
    lane_t   to;
    length_t length;
  } shift_t;

  typedef enum logic [1:0] {
    WriteNothing,
    WritePayload,
    WriteDiscard,  // takes the piece's share of the payload, and drops it
    WriteWord
  } write_e;

  typedef struct packed {
    write_e      kind;
    logic        starts_payload;
    lane_t       payload_lane;
    length_t     payload_bytes;  // of the whole packet
    length_t     length;
    logic [63:0] address;
    logic [63:0] word;           // both halves alike for 32 bits
  } write_t;

  // ---- The wire

  // The port that a packet leaves by. A loopback channel's packets turn round whatever this says,
  // and ViaLoopback only keeps them from waiting for a port.
  typedef enum logic [1:0] {
    ViaFirst,
    ViaSecond,
    ViaLoopback
  } via_e;

  typedef struct packed {
    logic                          port;
    length_t                       payload_bytes;
    lane_t                         payload_lane;
    logic [7:0]                    opcode;
    logic [23:0]                   qp;
    psn_t                          psn;
    logic [31:0]                   source_ip;
    logic [255:0]                  rest;       // of a packed write's extension
    nic_wire_pkg::request_header_t extension;  // or a response's, in the low bits
  } incoming_t;

  typedef struct packed {
    via_e                via;
    logic                discard;  // only use up the payload
    channel_t            channel;
    logic [7:0]          opcode;
    psn_t                psn;
    length_t             payload_bytes;    // that come by DMA, after the extension
    lane_t               payload_lane;
    logic [6:0]          extension_bytes;  // after the BTH, inline data included
    nic_port_pkg::line_t extension;        // zero beyond that, if there is a payload
  } outgoing_t;

  // The low bits of a NAK's syndrome.
  typedef enum logic [1:0] {
    RefusalNone,
    RefusalInvalid,
    RefusalAccess,
    RefusalOperation
  } refusal_e;

  // A packet that left without its payload.
  typedef struct packed {
    logic     port;
    channel_t channel;
    psn_t     psn;
  } spoilt_t;

  typedef enum logic [1:0] {
    ToWire,
    ToSecondPort,
    ToLoopback,
    ToNowhere
  } exit_e;

  // A beat of a frame whose ICRC is still zero.
  typedef struct packed {
    exit_e                     exit;
    logic                      has_icrc;   // it starts in this beat,
    logic [3:0]                icrc_word;  // in lane 4 icrc_word + 2
    nic_port_pkg::frame_beat_t beat;
  } unsealed_t;

  // ---- Table entries. Each table has one writer; another stage that needs it keeps a copy.

  typedef struct packed {
    logic    open;
    logic    vendor_opcodes;
    logic    extended_opcodes;
    logic    twin;
    domain_t domain;
  } membership_t;

  typedef struct packed {
    logic                    open;
    logic [23-ChannelBits:0] qp_tag;
    logic [31:0]             ip;
  } peer_t;

  typedef struct packed {
    logic        loopback;
    logic [23:0] qp;
    logic [31:0] ip;
    logic [47:0] mac;
  } route_t;

  /* verilator lint_on UNUSEDPARAM */

  // The functions below each take a whole structure, and read a part.
  /* verilator lint_off UNUSEDSIGNAL */
  function automatic logic sets(setup_t setup, logic [3:0] command);
    return setup.clear || (setup.valid && setup.command == command);
  endfunction

  function automatic logic opens_or_closes(setup_t setup);
    return sets(setup, nic_abi_pkg::CommandOpenChannel) ||
        sets(setup, nic_abi_pkg::CommandCloseChannel);
  endfunction

  function automatic nic_abi_pkg::channel_config_t channel_record(setup_t setup);
    return setup.record;
  endfunction

  function automatic membership_t membership_from(setup_t setup);
    nic_abi_pkg::channel_config_t record = setup.record;
    logic extended = nic_options_pkg::HasOrdering &&
        |(record.flags & nic_abi_pkg::ChannelExtendedOpcodes);
    return '{
            open: setup.command == nic_abi_pkg::CommandOpenChannel,
            vendor_opcodes: |(record.flags & nic_abi_pkg::ChannelVendorOpcodes),
            extended_opcodes: extended,
            twin: extended && |(record.flags & nic_abi_pkg::ChannelTwin),
            domain: record.domain
        };
  endfunction

  function automatic peer_t peer_from(setup_t setup);
    nic_abi_pkg::channel_config_t record = setup.record;
    return '{
            open: setup.command == nic_abi_pkg::CommandOpenChannel,
            qp_tag: record.local_qp[23:ChannelBits],
            ip: record.peer_ip
        };
  endfunction

  function automatic logic is_from(peer_t peer, incoming_t packet);
    return peer.open && peer.qp_tag == packet.qp[23:ChannelBits] && peer.ip == packet.source_ip;
  endfunction
  /* verilator lint_on UNUSEDSIGNAL */

  // Ones in the first `bytes` lanes.
  function automatic nic_port_pkg::line_t lanes_below(logic [6:0] bytes);
    return ~({512{1'b1}} << {bytes, 3'b000});
  endfunction

  // The same in two steps, for a register between them.
  function automatic lanes_t first_lanes(logic [6:0] bytes);
    return ~({64{1'b1}} << bytes);
  endfunction

  function automatic nic_port_pkg::line_t ones_in(lanes_t lanes);
    nic_port_pkg::line_t ones;
    for (int i = 0; i < 64; i++) ones[8*i+:8] = {8{lanes[i]}};
    return ones;
  endfunction

endpackage
