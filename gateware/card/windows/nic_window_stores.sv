// The BAR of windows. A store takes its pane's aim and waits in its window's own buffer, which has
// a place for every credit, so the bus never waits. Windows then take turns at the direct port, and
// one whose channel is full holds up only itself.
//
// A store that finds no place breaks its window: nothing later is sent, since a flag must not
// arrive without its data. A write of no bytes follows the good stores, and the core reports that.
module nic_window_stores
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_platform_pkg::*;
(
    input  logic clk_i,
    input  logic rst_i,
    output logic idle_o,

    input logic        set_i,      // never in two cycles running
    input binding_t    binding_i,
    input logic [63:0] open_i,     // to the host

    input  logic           access_valid_i,
    input  window_access_t access_i,
    output logic           load_done_o,
    output aiming_t        aiming_o,

    output logic            direct_valid_o,
    input  logic            direct_ready_i,
    output direct_request_t direct_o,
    input  logic            verdict_valid_i,
    input  logic            busy_i,

    output logic took_o,
    output logic dropped_o
);
  localparam int unsigned PlaceBits = $clog2(WindowCredits);
  typedef logic [PlaceBits:0] position_t;

  typedef struct packed {
    logic [15:0] channel;
    logic [31:0] key;
    logic [35:0] address;
    logic [3:0]  length;
    logic [63:0] data;
  } store_t;

  store_t stores[WindowCount*WindowCredits];
  position_t tails[WindowCount];
  position_t heads[WindowCount];
  logic [63:0] broken_q, unreported_q;

  logic [5:0] set_window;
  assign set_window = binding_i.index[5:0];

  // ---- Look the aim up
  aim_t aims[WindowCount*16];
  aim_t aim_q;
  logic stores_now, arrived_q, stray_q, loading_q;
  logic [5:0] arrived_window_q;
  logic [19:3] word_q;
  logic [7:0] strobes_q;
  logic [63:0] data_q;

  assign stores_now = access_valid_i && access_i.write && access_i.strobes != '0;
  assign aiming_o = '{
          valid: stores_now && access_i.strobes == '1 &&
                 access_i.address[23:7] == 17'(WindowAims >> 7),
          window: access_i.address[29:24],
          pane: access_i.address[6:3],
          aim: access_i.data
      };

  always_ff @(posedge clk_i) begin
    if (aiming_o.valid) aims[{aiming_o.window, aiming_o.pane}] <= aiming_o.aim;
    if (stores_now) aim_q <= aims[access_i.address[29:20]];
  end

  always_ff @(posedge clk_i) begin
    arrived_q   <= !rst_i && stores_now && !aiming_o.valid;
    loading_q   <= !rst_i && access_valid_i && !access_i.write;
    load_done_o <= !rst_i && loading_q;
    if (stores_now) begin
      arrived_window_q <= access_i.address[29:24];
      stray_q <= 32'(access_i.address[23:20]) >= WindowPanes;
      word_q <= access_i.address[19:3];
      strobes_q <= access_i.strobes;
      data_q <= access_i.data;
    end
  end

  // ---- Keep the store
  position_t tail;
  logic [2:0] first;
  logic [7:0] lanes;
  logic is_wanted, is_good;

  assign tail = tails[arrived_window_q];
  assign first = lowest_of_8(strobes_q);
  assign lanes = strobes_q >> first;
  assign is_wanted = arrived_q && open_i[arrived_window_q] && !broken_q[arrived_window_q] &&
      !(set_i && set_window == arrived_window_q);
  assign is_good = !stray_q && $countones(strobes_q & ~(strobes_q << 1)) == 1 &&
      (tail ^ heads[arrived_window_q]) != position_t'(WindowCredits);
  assign took_o = is_wanted && is_good;
  assign dropped_o = arrived_q && !took_o;

  always_ff @(posedge clk_i) begin
    if (took_o) begin
      tails[arrived_window_q] <= tail + 1'b1;
      stores[{arrived_window_q, tail[PlaceBits-1:0]}] <= '{
          channel: aim_q.channel,
          key: aim_q.key,
          address: {aim_q.base, word_q, first},
          length: lanes == '1 ? 4'd8 : 4'(lowest_of_8(~lanes)),
          data: data_q >> (8 * first)
      };
    end
  end

  // ---- Send it
  typedef enum logic [1:0] {
    Pick,
    Read,
    Offer,
    Judge
  } state_e;

  typedef struct packed {
    logic [15:0] domain;
    logic [9:0]  queue_id;
    logic [7:0]  epoch;
  } owner_t;

  owner_t owners[WindowCount];
  owner_t owner_q;
  state_e state_q;
  store_t store_q;
  position_t head_q, next_head;
  logic [5:0] window, written;
  logic [63:0] awake;
  logic offers, picks, judged, is_empty, has_work, has_more, goes_on, reports_q;
  logic holds_head_q;  // `head_q` is the window's, which has not been set since its turn began
  logic is_reset;

  assign written = set_i ? set_window : window;
  assign has_work = !is_empty || unreported_q[window];
  assign is_reset = set_i && set_window == window;
  assign next_head = state_q == Read ? heads[window] : head_q + 1'b1;
  assign is_empty = next_head == tails[window];
  // A set has the write port of `heads`, so a turn cannot end in that cycle.
  assign picks = state_q == Pick && offers && !set_i;
  assign judged = state_q == Judge && verdict_valid_i;
  assign has_more = busy_i || (!reports_q && has_work);
  assign goes_on = !busy_i && !reports_q && !is_empty && holds_head_q && !is_reset &&
      (awake & ~(64'd1 << window)) == '0;

  nic_rota u_rota (
      .clk_i,
      .rst_i,
      .wake_i  ({1'b0, arrived_q}),
      .woken_i ({6'd0, arrived_window_q}),
      .offers_o(offers),
      .pick_i  (picks),
      .member_o(window),
      .serve_i (state_q == Read),
      .again_i (judged && has_more),
      .rest_i  (judged && busy_i),
      .awake_o (awake)
  );

  always_ff @(posedge clk_i) begin
    if (state_q == Read || judged) store_q <= stores[{window, next_head[PlaceBits-1:0]}];
  end

  always_ff @(posedge clk_i) begin
    if (set_i) begin
      owners[set_window] <= {binding_i.domain, binding_i.queue_index[9:0], binding_i.epoch};
    end
    if (set_i || holds_head_q) heads[written] <= set_i ? tails[set_window] : head_q;

    unique case (state_q)
      Pick: begin
        if (!set_i) holds_head_q <= 1'b0;
        if (picks) state_q <= Read;
      end
      Read: begin
        owner_q <= owners[window];
        head_q <= next_head;
        holds_head_q <= 1'b1;
        reports_q <= is_empty;
        state_q <= open_i[window] && !is_reset && has_work ? Offer : Pick;
      end
      Offer: if (direct_ready_i) state_q <= Judge;
      Judge: begin
        if (judged && !busy_i && !reports_q) head_q <= next_head;
        if (judged && !busy_i && reports_q && holds_head_q) unreported_q[window] <= 1'b0;
        if (judged) state_q <= goes_on ? Offer : Pick;
      end
    endcase

    if (is_wanted && !is_good) begin
      broken_q[arrived_window_q] <= 1'b1;
      unreported_q[arrived_window_q] <= 1'b1;
    end
    if (set_i) begin
      broken_q[set_window] <= 1'b0;
      unreported_q[set_window] <= 1'b0;
    end
    if (is_reset || rst_i) holds_head_q <= 1'b0;
    if (rst_i) state_q <= Pick;
  end

  assign direct_valid_o = state_q == Offer;
  assign direct_o = '{
          kind: DirectWrite,
          atomic: '0,
          length: reports_q ? '0 : 7'(store_q.length),
          counted: 1'b1,
          queue_id: owner_q.queue_id,
          epoch: owner_q.epoch,
          ticket: '0,
          domain: owner_q.domain,
          channel: reports_q ? '0 : store_q.channel,
          key: store_q.key,
          address: 64'(store_q.address),
          body: 384'(store_q.data)
      };

  assign idle_o = !arrived_q && !loading_q && !load_done_o && state_q == Pick && !holds_head_q &&
      awake == '0;

  logic unused;
  assign unused = ^binding_i;
endmodule
