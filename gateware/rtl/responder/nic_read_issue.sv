// Starts the memory reads of reads and atomics long before they are committed, so that many wait
// for the bus at once. Such a read would pass an earlier write or atomic that is not yet committed,
// so those are listed until they are on the bus, and a read that may overlap one waits. A
// read of data that has nothing to wait for starts as it arrives.
module nic_read_issue
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_pkg::*;
  import nic_responder_pkg::*;
#(
    parameter int unsigned Hazards = 16  // a power of two, and at least 4
) (
    input logic clk_i,
    input logic rst_i,

    input  logic    valid_i,
    output logic    ready_o,
    input  piece_t  piece_i,
    input  action_t action_i,

    output logic  data_read_valid_o,
    input  logic  data_read_ready_i,
    output logic  word_read_valid_o,
    input  logic  word_read_ready_i,
    output read_t read_o,

    output logic    valid_o,   // only when ready
    input  logic    ready_i,
    output issued_t issued_o,

    input logic committed_i,  // the oldest listed piece is on the bus

    output logic idle_o
);
  // Pages are compared by a hash. A false match only makes a read wait.
  typedef struct packed {
    logic       whole_page;
    logic [8:0] page;
    logic [8:0] word;
  } place_t;

  typedef struct packed {
    logic    reads_data;
    place_t  place;
    issued_t issued;
  } entry_t;

  entry_t arriving, head;
  logic is_atomic, has_bytes, is_data_read, reads_at_once, head_valid, none_listed_q, issues;

  assign is_atomic = action_i.kind == ActAtomic;
  assign has_bytes = action_i.payload_bytes != '0;
  assign is_data_read = action_i.kind == ActRead && has_bytes;
  assign reads_at_once = !head_valid && none_listed_q;
  assign arriving = '{
          reads_data: is_data_read && !(reads_at_once && data_read_ready_i),
          place: '{
              whole_page: !is_atomic,
              page: piece_i.address[20:12] ^ piece_i.address[29:21] ^ piece_i.address[38:30],
              word: piece_i.address[11:3]
          },
          issued: '{
              holds_hazard: is_atomic ? action_i.atomic != AtomicFetch :
              action_i.kind == ActWrite && has_bytes,
              // A set needs no old value.
              reads_word: is_atomic && (action_i.fetching || action_i.atomic != AtomicSwap),
              piece: piece_i,
              action: action_i
          }
      };

  nic_fifo #(
      .T(entry_t),
      .Depth(2)
  ) u_arrivals (
      .clk_i,
      .rst_i,
      .valid_i,
      .ready_o,
      .item_i (arriving),
      .valid_o(head_valid),
      .ready_i(issues),
      .item_o (head)
  );

  // Unless the list is empty, a read first spends a cycle on the comparison. Nothing is listed
  // meanwhile, so its result holds.
  place_t places_q[Hazards];
  logic [Hazards-1:0] listed_q, overlaps;
  logic [$clog2(Hazards)-1:0] newest_q, oldest_q;
  logic [3:0] overlaps_q;  // by quarters of the list
  logic compared_q, reads, may_issue;

  for (genvar i = 0; i < Hazards; i++) begin : gen_overlap
    assign overlaps[i] = listed_q[i] && places_q[i].page == head.place.page &&
        (places_q[i].whole_page || head.place.whole_page || places_q[i].word == head.place.word);
  end

  assign reads = head.reads_data || head.issued.reads_word;
  assign may_issue = head_valid && ready_i &&
      (!reads || none_listed_q || (compared_q && overlaps_q == '0)) &&
      !(head.issued.holds_hazard && listed_q[newest_q]);
  assign data_read_valid_o = reads_at_once ? valid_i && is_data_read :
      may_issue && head.reads_data;
  assign word_read_valid_o = may_issue && head.issued.reads_word;
  assign issues = may_issue && (!head.reads_data || data_read_ready_i) &&
      (!head.issued.reads_word || word_read_ready_i);
  assign valid_o = issues;
  assign issued_o = head.issued;

  always_comb begin
    read_o = '{fault: piece_i.fault, length: 14'(piece_i.length), address: piece_i.address};
    if (head_valid) begin
      read_o = '{
          fault: head.issued.piece.fault,
          length: head.reads_data ? 14'(head.issued.piece.length) :
          head.issued.action.is_32 ? 14'd4 : 14'd8,
          address: head.issued.piece.address
      };
    end
  end

  always_ff @(posedge clk_i) begin
    compared_q <= head_valid && !issues;
    none_listed_q <= listed_q == '0 && !(head_valid && head.issued.holds_hazard);
    for (int i = 0; i < 4; i++) overlaps_q[i] <= |overlaps[i*Hazards/4+:Hazards/4];
    if (committed_i) begin
      listed_q[oldest_q] <= 1'b0;
      oldest_q <= oldest_q + 1'b1;
    end
    if (issues && head.issued.holds_hazard) begin
      listed_q[newest_q] <= 1'b1;
      places_q[newest_q] <= head.place;
      newest_q <= newest_q + 1'b1;
    end
    if (rst_i) begin
      listed_q <= '0;
      newest_q <= '0;
      oldest_q <= '0;
    end
  end

  assign idle_o = !head_valid;
endmodule
