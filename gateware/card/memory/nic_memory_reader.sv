// The read channels of the AXI master. Each read has an ID of its own, so the memory may answer in
// any order and interleave its answers. A request and its data both pass in the cycle that they
// come. A flush, or a read outside the memory, is answered here.
module nic_memory_reader
  import nic_port_pkg::*;
  import nic_memory_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    input  logic         valid_i,
    output logic         ready_o,
    input  memory_read_t read_i,

    output logic              ar_valid_o,
    input  logic              ar_ready_i,
    output memory_burst_t     ar_o,
    input  logic              r_valid_i,
    output logic              r_ready_o,
    input  memory_read_beat_t r_i,

    // Unlike other streams, this one may offer another item before the first has moved.
    output logic            valid_o,
    input  logic            ready_i,
    output dma_completion_t completion_o,
    output logic            for_bar_o,

    output logic idle_o
);
  localparam int unsigned Ids = 2 ** MemoryIdBits;

  typedef struct packed {
    logic       for_bar;
    logic [7:0] tag;
  } asker_t;

  typedef struct packed {
    logic       failed;
    logic [2:0] line;
  } progress_t;

  // ---- Ask. IDs are used round a ring.
  asker_t askers[Ids];
  logic [2:0] first_lines[Ids];
  logic [Ids-1:0] busy_q;
  memory_id_t id_q;
  logic is_local, asks, own_valid_q;
  asker_t own_asker_q;
  progress_t own_q;

  assign is_local = read_i.flush || read_i.outside;
  assign ar_valid_o = valid_i && !is_local && !busy_q[id_q];
  assign ar_o = '{
          id: id_q,
          address: {read_i.line, 6'd0},
          length: 8'(read_i.more_lines),
          size: MemoryBeatSize,
          burst: MemoryIncrementing
      };
  assign ready_o = is_local ? !own_valid_q : ar_ready_i && !busy_q[id_q];
  assign asks = ar_valid_o && ar_ready_i;

  // The entry of a free ID may be written at will, which keeps the handshake off these paths.
  always_ff @(posedge clk_i) begin
    if (!busy_q[id_q]) begin
      askers[id_q] <= '{for_bar: read_i.for_bar, tag: read_i.tag};
      first_lines[id_q] <= read_i.line[8:6];
    end
    if (own_valid_q) begin
      own_valid_q <= !ready_i;
    end else begin
      own_valid_q <= valid_i && is_local;
      own_asker_q <= '{for_bar: read_i.for_bar, tag: read_i.tag};
      own_q <= '{failed: !read_i.flush, line: read_i.line[8:6]};
    end
    if (asks) id_q <= id_q + 1'b1;
    if (rst_i) begin
      id_q <= '0;
      own_valid_q <= 1'b0;
    end
  end

  // ---- Answer. An error is kept for the last beat: the tag must stay in use until then.
  progress_t progresses[Ids], progress;
  logic [Ids-1:0] started_q;
  logic takes, is_last;
  asker_t asker;

  always_comb begin
    progress = started_q[r_i.id] ? progresses[r_i.id] : {1'b0, first_lines[r_i.id]};
    progress.failed |= r_i.response[1];
    asker = askers[r_i.id];
    if (own_valid_q) begin
      progress = own_q;
      asker = own_asker_q;
    end
  end

  assign r_ready_o = ready_i && !own_valid_q;
  assign takes = r_valid_i && r_ready_o;
  assign is_last = own_valid_q || r_i.last;
  assign valid_o = own_valid_q || r_valid_i;
  assign for_bar_o = asker.for_bar;
  assign completion_o = '{
          last: is_last,
          error: is_last && progress.failed,
          tag: asker.tag,
          line: progress.line,
          data: r_i.data
      };

  // An ID counts as busy a cycle after it was sent. It is then no longer the ring's next.
  logic asked_q;
  memory_id_t asked_id;
  assign asked_id = id_q - 1'b1;

  always_ff @(posedge clk_i) begin
    asked_q <= asks && !rst_i;
    if (asked_q) busy_q[asked_id] <= 1'b1;
    if (takes) begin
      progresses[r_i.id] <= '{failed: progress.failed, line: progress.line + 1'b1};
      started_q[r_i.id] <= !r_i.last;
      if (r_i.last) busy_q[r_i.id] <= 1'b0;
    end
    if (rst_i) begin
      busy_q <= '0;
      started_q <= '0;
    end
  end

  assign idle_o = !asked_q && busy_q == '0 && !own_valid_q;

  logic unused;
  assign unused = r_i.response[0];
endmodule
