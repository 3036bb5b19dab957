// What passes between the responder's modules, and the entries of their tables.
package nic_responder_pkg;
  import nic_pkg::*;

  typedef enum logic [3:0] {
    ActDrop,  // from a stranger
    ActMute,  // no reply, unless the channel has failed
    ActAck,
    ActGap,
    ActRefuse,
    ActWrite,
    ActRead,
    ActAtomic,
    ActReplay
  } act_e;

  typedef struct packed {
    act_e                  kind;
    refusal_e              refusal;
    logic                  duplicate;     // or unreliable: it cannot fail its channel
    logic                  silent;        // it has no reply of its own
    logic                  port;          // that it came by, and that its reply takes
    channel_t              channel;
    psn_t                  psn;
    logic [23:0]           message;
    logic [7:0]            read_opcode;
    length_t               payload_bytes;  // coming in, or for a read, going out
    lane_t                 payload_lane;
    logic                  fetching;
    logic                  is_32;
    logic                  is_put;        // a packed write, done as an atomic set
    logic [2:0]            atomic;
    logic [ReplayBits-1:0] replay_index;   // where the next result goes
    logic [ReplayBits:0]   replay_count;
    logic [63:0]           operand;
    logic [63:0]           expected;
  } action_t;

  typedef struct packed {
    logic    holds_hazard;
    logic    reads_word;
    piece_t  piece;
    action_t action;
  } issued_t;

  typedef struct packed {
    logic        discard;
    logic        port;
    channel_t    channel;
    logic [7:0]  opcode;
    psn_t        psn;
    logic [7:0]  syndrome;
    logic [23:0] message;
    length_t     payload_bytes;
    lane_t       payload_lane;
    logic [63:0] value;
  } reply_t;

  typedef struct packed {
    logic   holds_hazard;
    logic   wrote;
    logic   replies;
    reply_t reply;
  } executed_t;

  // ---- Table entries

  typedef struct packed {
    psn_t                  expected_psn;
    logic [23:0]           message;
    logic                  gap_reported;
    logic [2:0]            early_marks;      // in a row, up to 7
    logic [ReplayBits-1:0] replay_index;
    logic [ReplayBits:0]   replay_count;
    logic [31:0]           write_remaining;  // of a write of several packets, or 0
    logic [31:0]           write_key;
    address_t              write_address;
  } sequence_t;

  typedef struct packed {
    refusal_e refusal;
    psn_t     psn;
  } refused_t;

  typedef struct packed {
    psn_t        psn;
    logic [63:0] value;
  } replay_t;
endpackage
