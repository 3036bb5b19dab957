// What passes between the requester's modules, and the entries of their tables.
package nic_requester_pkg;
  import nic_pkg::*;

  typedef struct packed {
    logic                push;
    queue_t              queue_id;
    position_t           tail;  // of a push, only the low bits
    nic_port_pkg::line_t line;
  } doorbell_t;

  typedef struct packed {
    queue_t      queue_id;
    logic [31:0] seen;
  } arm_t;

  // A place in a ring, which may be inside a long descriptor.
  typedef struct packed {
    position_t   position;
    logic [23:0] block;     // of a strided one
    logic [31:0] progress;
  } bookmark_t;

  // The ABI's flags of a queue.
  typedef struct packed {
    logic       issue_order;
    logic [1:0] mode;
  } service_t;

  // A turn is a run of one queue's descriptors. A queue has one at a time, and each ends in a
  // report.
  typedef struct packed {
    logic     pushed;
    queue_t   queue_id;
    epoch_t   epoch;
    domain_t  domain;
    service_t service;
  } turn_t;

  typedef struct packed {
    turn_t       turn;
    bookmark_t   start;
    position_t   tail;
    logic [3:0]  ring_order;
    logic [51:0] memory;  // in pages
  } grant_t;

  typedef struct packed {
    turn_t     turn;
    bookmark_t start;
    position_t stop;
  } block_t;

  typedef struct packed {
    turn_t               turn;
    position_t           tail;
    nic_port_pkg::line_t line;
  } push_t;

  typedef struct packed {
    turn_t               turn;
    logic                ends_turn;
    logic                continues;  // a block of a strided descriptor, and not the last
    error_t              error;
    bookmark_t           start;
    logic [2:0]          granules;
    nic_port_pkg::line_t words;
  } descriptor_t;

  typedef enum logic [1:0] {
    AnswerNone,
    AnswerRead,
    AnswerAtomic
  } answer_e;

  // Who learns that a packet is finished.
  typedef enum logic [1:0] {
    ForQueue,
    ForLine,   // a queue, with the answer beside the receipt
    ForStore,  // a queue's count of stores
    ForDirect  // the direct port, with `receipt` as the ticket
  } owner_e;

  // What a packet's end means to its owner.
  typedef struct packed {
    owner_e                                           owner;
    logic [2:0]                                       completes;   // descriptors
    logic                                             holds_back;  // strict descriptors
    logic                                             in_order;    // is counted in issue order,
    logic [$clog2(nic_abi_pkg::IssueOrderWindow)-1:0] place;       // at this place
  } effect_t;

  // All that is needed to send a packet again, and to complete it.
  typedef struct packed {
    queue_t       queue_id;
    epoch_t       epoch;
    domain_t      domain;
    effect_t      effect;
    logic [7:0]   receipt;
    answer_e      answer;
    logic         uses_memory;  // `body` is a transfer, and not inline data or operands
    logic [7:0]   opcode;
    length_t      length;
    logic [31:0]  key;
    logic [63:0]  address;
    logic [383:0] body;
  } request_t;

  typedef struct packed {
    logic        pushed;
    logic        ends_turn;
    logic        empty;           // it only moves the bookmark,
    logic        notes_twin;      // and tells the next order mark what to wait for
    logic        direct;          // from the direct port, and no part of a turn
    logic        unreliable;
    logic        packable;
    logic        awaits_ordered;  // its queue's earlier packets that hold back
    logic        awaits_answers;  // to its queue's earlier packets
    error_t      error;
    bookmark_t   after;
    logic [15:0] channel;
    request_t    request;
  } packet_t;

  typedef struct packed {
    channel_t channel;
    psn_t     psn;
    request_t request;
  } numbered_t;

  typedef struct packed {
    logic        wake;        // parked queues may try again
    logic        ends_turn;
    logic        pushed;
    logic        parks;
    logic        moved;       // `resume` is valid
    logic        loses_store; // outside any turn, a counted store was refused
    logic [9:0]  unreliable;  // descriptors that the turn has sent and so completed
    queue_t      queue_id;
    epoch_t      epoch;
    bookmark_t   resume;
    error_t      error;
    logic [15:0] channel;
  } report_t;

  // What a response, a tick or a resend means for one PSN.
  typedef enum logic [3:0] {
    StepIgnore,
    StepCover,   // acknowledged, or passed by a later response
    StepAnswer,
    StepGap,     // the peer lacks this PSN
    StepRefused,
    StepSpoilt,  // its payload could not be read
    StepTick,
    StepAbort,
    StepResend
  } step_e;

  typedef struct packed {
    step_e       kind;
    channel_t    channel;
    psn_t        psn;
    answer_e     answer;
    logic [1:0]  refusal;
    length_t     payload_bytes;  // waiting in the receive buffer, whatever the kind
    logic [63:0] value;
  } step_t;

  typedef struct packed {
    logic        retires;   // else it only gets rid of a payload
    logic        answered;  // it was a read or a fetching atomic
    effect_t     effect;
    queue_t      queue_id;
    epoch_t      epoch;
    logic [7:0]  receipt;
    error_t      error;
    channel_t    channel;
    logic [63:0] value;
  } outcome_t;

  typedef struct packed {
    outcome_t    outcome;
    logic        stores;
    length_t     payload_bytes;
    domain_t     domain;
    logic [31:0] key;
    address_t    address;
  } landing_t;

  // ---- Table entries

  typedef struct packed {
    logic [3:0]  ring_order;
    epoch_t      epoch;
    domain_t     domain;
    service_t    service;
    logic [51:0] memory;
  } queue_setup_t;

  typedef enum logic [1:0] {
    QueueIdle,
    QueueWaiting,
    QueueRunning,
    QueueStopped
  } phase_e;

  typedef struct packed {
    phase_e    phase;
    position_t tail;
    bookmark_t next;
  } queue_state_t;

  typedef struct packed {
    logic        open;
    epoch_t      epoch;
    logic [51:0] memory;
  } status_setup_t;

  // Counts that wrap, of what a queue has begun or has finished. A packet gives up its slot a few
  // stages before it is counted.
  typedef logic [$clog2(Slots+64)-1:0] packets_t;

  typedef struct packed {
    packets_t                                       ordered;
    packets_t                                       answered;
    logic [$clog2(nic_abi_pkg::IssueOrderWindow):0] descriptors;
  } tally_t;

  typedef struct packed {
    logic                                     armed;
    logic                                     interrupts;  // with the next status write
    logic                                     lost_data;   // a get could not store a packet
    error_t                                   error;
    logic [15:0]                              error_channel;
    position_t                                consumed;
    logic [31:0]                              completed;
    logic [15:0]                              stored;
    packets_t                                 ordered;
    packets_t                                 answered;
    logic [nic_abi_pkg::IssueOrderWindow-1:0] uncounted;   // finished, by place
  } status_state_t;

  typedef struct packed {
    psn_t    next_psn;
    credit_t spent;
  } sent_t;

  typedef struct packed {
    error_t  error;
    psn_t    oldest_psn;
    credit_t returned;
  } acked_t;

  typedef struct packed {
    logic        recovering;  // has gone back, and nothing has been retired since
    logic [15:0] silent_ticks;
    acked_t      acked;
  } retire_state_t;

  // The functions below each take a whole structure, and read a part.
  /* verilator lint_off UNUSEDSIGNAL */
  function automatic sent_t sent_from(setup_t setup);
    nic_abi_pkg::channel_config_t record = setup.record;
    return '{next_psn: record.send_psn[23:0], spent: '0};
  endfunction

  function automatic acked_t acked_from(setup_t setup);
    nic_abi_pkg::channel_config_t record = setup.record;
    return '{error: '0, oldest_psn: record.send_psn[23:0], returned: '0};
  endfunction

  // The ordering tags of a card without that option stay, and make the operation unknown.
  function automatic logic [7:0] untagged(logic [7:0] op);
    return nic_options_pkg::HasOrdering ? op & 8'h1f : op;
  endfunction

  function automatic logic is_strided(logic [7:0] op);
    return nic_options_pkg::HasStrides &&
        untagged(op) inside {nic_abi_pkg::OpPutStrided, nic_abi_pkg::OpGetStrided};
  endfunction

  // An unknown or overlong descriptor gets some size, and the segmenter refuses it.
  function automatic logic [2:0] granules_of(logic [7:0] op, logic [7:0] detail);
    unique case (untagged(op))
      nic_abi_pkg::OpNop: return 3'd1;
      nic_abi_pkg::OpPutInline: return detail > 8'd32 ? 3'd4 : detail > 8'd16 ? 3'd3 : 3'd2;
      nic_abi_pkg::OpPutSignal, nic_abi_pkg::OpPutInlineSignal: return 3'd4;
      default: return is_strided(op) ? 3'd4 : 3'd2;
    endcase
  endfunction

  // `atomic` is the ABI's operation, plus 8 for 32 bits.
  function automatic logic is_sound_atomic(logic [3:0] atomic, logic [2:0] address);
    return atomic[2:0] <= nic_abi_pkg::AtomicXor && address[1:0] == '0 &&
        (atomic[3] || !address[2]);
  endfunction

  function automatic logic [7:0] atomic_opcode(logic [3:0] atomic, logic fetches);
    if (fetches && atomic == 4'(nic_abi_pkg::AtomicAdd)) return nic_wire_pkg::FetchAdd;
    if (fetches && atomic == 4'(nic_abi_pkg::AtomicCompareSwap)) return nic_wire_pkg::CompareSwap;
    return {nic_wire_pkg::VendorAtomic, fetches, atomic};
  endfunction

  function automatic credit_t cost_of(request_t request);
    if (request.answer == AnswerNone) return '0;
    return request.answer == AnswerRead && request.length <= length_t'(SmallReadBytes) ?
        credit_t'(1) : credit_t'(LargeCost);
  endfunction
  /* verilator lint_on UNUSEDSIGNAL */
endpackage
